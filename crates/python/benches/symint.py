"""Building and asking from Python: stridewise beside PyTorch's `SymInt`, on the same calls.

Usage: python crates/python/benches/symint.py [ROUNDS]

A round declares four sizes, states three facts, then builds and asks about sizes of the kind that
convolutions, padding and slices make. It does so twice: first with new constants, then again with the
same ones, which both sides have cached.
"""

import operator
import random
import sys
import time

import torch
from torch.fx.experimental.symbolic_shapes import ShapeEnv, guard_or_false

import stridewise


class PyTorch:
    sym_min, sym_max = staticmethod(torch.sym_min), staticmethod(torch.sym_max)
    check, guard_or_false = staticmethod(torch._check), staticmethod(guard_or_false)

    def __init__(self):
        self.env = ShapeEnv()

    def size(self, name):
        size = self.env.create_unbacked_symint()
        torch._check(size >= 0)
        return size


class Stridewise:
    sym_min, sym_max = staticmethod(stridewise.sym_min), staticmethod(stridewise.sym_max)

    def __init__(self):
        self.env = stridewise.Env()
        self.check, self.guard_or_false = self.env.check, self.env.guard_or_false

    def size(self, name):
        return self.env.unbacked(name, min=0)


def declare(engine):
    batch, height, width, start = map(engine.size, ["batch", "height", "width", "start"])
    engine.check(batch >= 1)
    engine.check(start <= height)
    engine.check(width % 8 == 0)
    return batch, height, width, start


def ask(engine, sizes, constants):
    batch, height, width, start = sizes
    answers = []
    for kernel, stride, channels in constants:
        out = (height + kernel - 1) // stride + 1
        padded = width + (stride - width % stride) % stride
        end = engine.sym_min(start + kernel, height)
        numel = batch * channels * out * padded
        questions = [
            out >= 1,
            out == 1,
            padded % stride == 0,
            padded >= width,
            end - start >= 0,
            numel == 0,
            numel % channels == 0,
            engine.sym_max(1, channels * out) == channels * out,
        ]
        answers += map(engine.guard_or_false, questions)
    return answers


def measure(engine_type, rounds):
    """Microseconds a question, new and repeated, and the answers."""
    new, again, answers = 0.0, 0.0, []
    for constants in rounds:
        start = time.process_time()
        engine = engine_type()
        sizes = declare(engine)
        answers += ask(engine, sizes, constants)
        middle = time.process_time()
        ask(engine, sizes, constants)
        new, again = new + middle - start, again + time.process_time() - middle
    return new / len(answers) * 1e6, again / len(answers) * 1e6, answers


def main():
    rng = random.Random(0)
    rounds = [
        [(rng.randint(1, 64), rng.randint(2, 64), rng.randint(2, 4096)) for _ in range(10)]
        for _ in range(1 + (int(sys.argv[1]) if len(sys.argv) > 1 else 20))
    ]
    costs = []
    for engine in (PyTorch, Stridewise):
        measure(engine, rounds[:1])  # pays for lazy imports
        new, again, answers = measure(engine, rounds[1:])
        costs.append((new, again))
        print(
            f"{engine.__name__:>10}: {new:7.1f} us a new question, {again:6.1f} us a repeated one, "
            f"{sum(answers)} of {len(answers)} proved"
        )
    print("{:.0f}x on new questions, {:.0f}x on repeated ones".format(*map(operator.truediv, *costs)))


if __name__ == "__main__":
    main()
