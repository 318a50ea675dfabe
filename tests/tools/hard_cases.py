"""Writes unlabelled `.shape` cases of the kinds that shape engines miss: hard_cases.py SEED COUNT.

Each kind states facts about random sizes and asks a question that is true, or that is one step
from true. The cases are for checking that the prover's gains carry over, and for benchmarks.
"""

import random
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

Case = tuple[list[str], list[str]]
NAMES = "abcdij"


def size(rng: random.Random, names: str = "abcd") -> str:
    """A size as programs compute them: padded, strided, clamped or combined."""
    x, y, k = rng.choice(names), rng.choice(names), rng.choice([2, 3, 4, 6, 7, 8, 16, 64])
    forms = [x] * 8 + [
        f"({x} + {rng.randint(1, 3)})",
        f"({k} * {x})",
        f"({x} // {k})",
        f"(({x} + {k - 1}) // {k})",
        f"({x} + -{x} % {k})",
        f"(({x} - 1) // {k} + 1)",
        f"max(1, {x})",
        f"min({x}, {y})",
        f"({x} + {y})",
        f"({x} * {y})",
    ]
    return rng.choice(forms)


def chain(rng: random.Random) -> Case:
    order = rng.sample(NAMES, rng.randint(3, 6))
    steps = [f"{x} {rng.choice(['<', '<=', '<='])} {y}" for x, y in pairwise(order)]
    x, y, z = order[0], order[1], order[-1]
    k = rng.choice([2, 4, 8])
    asks = [f"{x} < {z}", f"{x} // {k} <= {z} // {k}", f"min({z}, {y}) - {x} >= 0", f"{x} * {y} <= {z} * {z}"]
    return steps, [*asks, f"({z} - {x}) * {y} >= {y} - {x}", f"{x} // max(1, {z}) <= 1"]


def index(rng: random.Random) -> Case:
    rows, cols, depth = size(rng), size(rng), size(rng)
    flat = f"(i * {cols} + j)"
    asks = [f"{flat} < {rows} * {cols}", f"{flat} // {cols} == i", f"{flat} % {cols} == j"]
    asks += [
        f"{flat} * {depth} + {depth} <= {rows} * {cols} * {depth}",
        f"j * {rows} + i < {rows} * {cols} - 1",
    ]
    return [f"i < {rows}", f"j < {cols}"], [*asks, f"{flat} // {rows} < {cols}"]


def divisibility(rng: random.Random) -> Case:
    total, part, other = size(rng, "ab"), size(rng, "cd"), size(rng)
    asks = [f"{total} // {part} * {part} == {total}", f"{total} * {other} % {part} == 0"]
    asks += [
        f"{total} * {other} // {part} == {total} // {part} * {other}",
        f"{total} == 0 or {part} <= {total}",
    ]
    asks += [f"({total} + {part} - 1) // {part} == {total} // {part}", f"{total} % ({total} // {part}) == 0"]
    return [f"{part} >= 1", f"{total} % {part} == 0"], asks


def tiles(rng: random.Random) -> Case:
    total, tile, other = size(rng, "ab"), size(rng, "cd"), size(rng)
    count = f"(({total} + {tile} - 1) // {tile})"
    asks = [
        f"{count} * {tile} >= {total}",
        f"i * {tile} < {total}",
        f"min({tile}, {total} - i * {tile}) >= 1",
    ]
    asks += [f"{count} <= {total}", f"{total} // {tile} // {other} == {total} // ({tile} * {other})"]
    asks += [
        f"{total} % ({tile} * {other}) % {tile} == {total} % {tile}",
        f"{count} <= {total} // {tile} + 1",
    ]
    return [f"{tile} >= 1", f"i < {count}"], asks


def clamps(rng: random.Random) -> Case:
    length, start, stop = size(rng), f"(i - {size(rng)})", f"(j - {rng.randint(0, 5)})"
    first, last = (f"min(max({at} + {length} if {at} < 0 else {at}, 0), {length})" for at in (start, stop))
    step = rng.choice([1, 2, 3])
    kept = f"((max({last} - {first}, 0) + {step - 1}) // {step})"
    asks = [f"{kept} <= {length}", f"{first} + {kept} <= {length}", f"{kept} == 0 or {first} < {length}"]
    return rng.sample([f"{start} <= {stop}", f"{stop} <= {length}", f"{start} >= 0"], 2), [
        *asks,
        f"{kept} <= j",
    ]


def products(rng: random.Random) -> Case:
    x, y, z, w = (size(rng) for _ in range(4))
    asks = [f"{x} * {z} <= {y} * {w}", f"{x} * {z} * {z} <= {y} * {w} * {w}", f"{x} // {w} <= {y} // {w}"]
    asks += [f"{y} // {w} <= {y} // {z}", f"{x} * {w} + {y} * {z} <= {x} * {z} + {y} * {w}"]
    return [f"{x} <= {y}", f"{z} <= {w}"], [*asks, f"{x} * {y} != {y} or {x} == 1 or {y} == 0"]


KINDS: list[Callable[[random.Random], Case]] = [chain, index, divisibility, tiles, clamps, products]


def has_example(rng: random.Random, lows: dict[str, int], facts: list[str], asks: list[str]) -> bool:
    """Whether some random sizes satisfy the facts and give every question a value.

    Contradictory facts, or a divisor that they force to zero, make an error and not a hard case.
    """
    code = compile(f"{' and '.join(facts)} and [{', '.join(asks)}]", "<case>", "eval")
    for _ in range(5000):
        with suppress(ZeroDivisionError):
            if eval(code, {name: low + rng.randrange(2 ** rng.randint(0, 9)) for name, low in lows.items()}):
                return True
    return False


def script(seed: int, count: int) -> str:
    rng = random.Random(seed)
    lines = []
    for number in range(count):
        kind = KINDS[number % len(KINDS)]
        while True:
            facts, asks = kind(rng)
            lows = {name: 0 if name in "ij" else rng.choice([0, 1, 1, 2]) for name in NAMES}
            if has_example(rng, lows, facts, asks):
                break
        lines.append(f"case {kind.__name__}-{number}")
        lines += [
            f"unbacked {name} in [{lows[name]}, {rng.choice(['inf', 'inf', '4096'])}]" for name in NAMES
        ]
        lines += [f"assume {fact}" for fact in facts] + [f"ask {ask}" for ask in asks]
    return "\n".join(lines)


if __name__ == "__main__":
    print(script(int(sys.argv[1]), int(sys.argv[2])))
