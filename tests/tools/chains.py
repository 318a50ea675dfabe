"""Random chains of layout operators, in the .shape language."""

from __future__ import annotations

import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import eager_model
import torch

SIZES = [0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6]
# None can be -1, which eager would take to mean "infer" or "keep".
SIZE_FORMS = ["{}"] * 10 + ["{} + 1", "2 * {}", "{} // 2", "2 * {} - 2", "({} + 1) // 2", "min({}, 3)"]


def listed(items: Iterable[object]) -> str:
    return "[" + ", ".join(map(str, items)) + "]"


@dataclass
class Chain:
    """Layouts `x0`, `x1`, ..., each made from the last, and questions about the last of all."""

    point: dict[str, int]
    """The values of the symbols at which the chain was drawn. Only its last step can fail there."""
    steps: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)

    @property
    def last(self) -> str:
        return f"x{len(self.steps) - 1}"

    def run(self, point: dict[str, int]) -> dict[str, Any] | None:
        """The value of every name at `point`, or None if eager rejects a step."""
        values: dict[str, Any] = dict(point)
        try:
            for number, step in enumerate(self.steps):
                values[f"x{number}"] = eager_model.evaluate(step, values)
        except eager_model.RAISED:
            return None
        return values


class Drawer:
    """Draws one chain. It runs each step in eager as it goes, so that most arguments are valid."""

    def __init__(self, rng: random.Random, symbols: int) -> None:
        self.rng = rng
        self.chain = Chain({f"n{i}": rng.choice([1, 2, 2, 3, 4, 4, 6]) for i in range(symbols)})
        self.values: dict[str, Any] = dict(self.chain.point)

    def draw(self) -> Chain:
        length = self.rng.randint(2, 4 if self.chain.point else 7)
        rank = self.rng.choice([0, 1, 2, 2, 3, 3, 4, 4, 4, 4, 5])
        while len(self.chain.steps) < length:
            step = self.operator() if self.chain.steps else self.tensor([self.size() for _ in range(rank)])
            try:
                self.values[f"x{len(self.chain.steps)}"] = eager_model.evaluate(step, self.values)
            except eager_model.TooLargeError:
                continue
            except eager_model.RAISED:
                if self.chain.point or self.rng.random() > 0.03:
                    continue
                self.chain.steps.append(step)
                return self.chain
            self.chain.steps.append(step)
        self.chain.questions = self.questions()
        return self.chain

    @property
    def x(self) -> torch.Tensor:
        last: torch.Tensor = self.values[self.chain.last]
        return last

    def size(self) -> str:
        if self.chain.point and self.rng.random() < 0.5:
            return "(" + self.rng.choice(SIZE_FORMS).format(self.rng.choice(list(self.chain.point))) + ")"
        return str(self.rng.choice(SIZES[bool(self.chain.point) :]))

    def position(self) -> str:
        return self.rng.choice(["", "", "-"]) + self.size()

    def dim(self) -> int:
        return self.rng.randint(-self.x.dim(), self.x.dim())

    def shape(self) -> list[str]:
        symbolic = [f"{self.chain.last}.size({dim})" for dim in range(self.x.dim())]
        return symbolic if self.chain.point else list(map(str, self.x.shape))

    def format(self, rank: int) -> str:
        channels_last = {4: "channels_last", 5: "channels_last_3d"}.get(rank, "contiguous_format")
        return self.rng.choice(["contiguous_format", channels_last, channels_last])

    def tensor(self, sizes: list[str]) -> str:
        order = self.rng.sample(range(len(sizes)), len(sizes))
        kind = self.rng.random()
        if kind < 0.45:
            return f"empty({listed(sizes)}, memory_format={self.format(len(sizes))})"
        if kind < 0.65:
            return f"empty_permuted({listed(sizes)}, {order})"
        strides, packed = [""] * len(sizes), "1"
        for dim in order:
            packed += self.rng.choice([""] * 6 + [" * 2"])
            strides[dim] = self.rng.choice([packed] * 6 + ["0", self.size()])
            packed += f" * {sizes[dim]}"
        constant = [str(eval(stride)) for stride in strides] if not self.chain.point else strides
        return f"empty_strided({listed(sizes)}, {listed(constant)})"

    def regrouped(self) -> str:
        """The shape of the last layout, with sizes joined, cut, added or left to be inferred."""
        sizes = self.shape()
        for _ in range(self.rng.randint(0, 3)):
            at, kind = self.rng.randint(0, len(sizes)), self.rng.random()
            if kind < 0.5 and at + 1 < len(sizes):
                sizes[at : at + 2] = [f"({sizes[at]} * {sizes[at + 1]})"]
            elif kind < 0.7 and at < len(sizes):
                sizes[at : at + 1] = self.rng.sample([f"({sizes[at]} // 2)", "2"], 2)
            elif kind < 0.8:
                self.rng.shuffle(sizes)
            else:
                sizes.insert(at, "1")
        if sizes and self.rng.random() < 0.3:
            sizes[self.rng.randrange(len(sizes))] = "-1"
        return listed(sizes)

    def broadcastable(self) -> str:
        sizes = [self.rng.choice([size] * 8 + ["1", "1", self.size()]) for size in self.shape()]
        return self.tensor(self.rng.choice([sizes] * 4 + [sizes[1:], [self.size(), *sizes]]))

    def index(self) -> str:
        def bound() -> str:
            return self.rng.choice(["", self.position()])

        def item() -> str:
            sliced = f"{bound()}:{bound()}:{self.rng.choice(['', '', '2', self.size()])}"
            return self.rng.choice([sliced, sliced, ":", ":", self.position(), "None"])

        items = [item() for _ in range(self.rng.randint(1, 3))]
        if self.rng.random() < 0.3:
            items.insert(self.rng.randint(0, len(items)), "...")
        return listed(items)

    def joined(self) -> str:
        dim, inputs = self.dim(), [self.chain.last]
        for _ in range(self.rng.randint(0, 2)):
            sizes = [
                self.size() if place in (dim, dim + self.x.dim()) else n
                for place, n in enumerate(self.shape())
            ]
            inputs.append(self.rng.choice([self.tensor(sizes)] * 9 + ["empty([0])"]))
        return f"cat({listed(self.rng.sample(inputs, len(inputs)))}, {dim})"

    def pointwise(self) -> str:
        inputs = [self.chain.last, *(self.broadcastable() for _ in range(self.rng.randint(0, 2)))]
        return f"elementwise({', '.join(self.rng.sample(inputs, len(inputs)))})"

    def expanded(self) -> str:
        sizes = [
            self.size() if n == 1 else self.rng.choice([own, "-1"])
            for n, own in zip(self.x.shape, self.shape(), strict=True)
        ]
        return listed([self.size() for _ in range(self.rng.randint(0, 1))] + sizes)

    def operator(self) -> str:
        x, rank, rng = self.chain.last, self.x.dim(), self.rng
        rules = [
            lambda: f"{x}.t()",
            lambda: f"{x}.transpose({self.dim()}, {self.dim()})",
            lambda: f"{x}.permute({rng.sample(range(rank), rank)})",
            lambda: f"{x}.movedim({self.dim()}, {self.dim()})",
            lambda: f"{x}.squeeze({rng.choice(['', self.dim()])})",
            lambda: f"{x}.unsqueeze({self.dim()})",
            lambda: f"{x}.expand({self.expanded()})",
            lambda: f"{x}.narrow({self.dim()}, {self.position()}, {self.size()})",
            lambda: f"{x}.select({self.dim()}, {self.position()})",
            lambda: f"{x}.diagonal({rng.choice(['0', self.position()])}, {self.dim()}, {self.dim()})",
            lambda: f"{x}.unfold({self.dim()}, {self.size()}, {self.size()})",
            lambda: f"{x}.as_strided({listed(self.shape())}, {listed(self.size() for _ in range(rank))})",
            lambda: f"{x}.unflatten({self.dim()}, {listed(rng.sample(['-1', self.size()], 2))})",
            lambda: f"{x}.split({self.size()}, {self.dim()})[{rng.choice([0, -1])}]",
            lambda: f"{x}.chunk({rng.randint(0, 4)}, {self.dim()})[{rng.choice([0, -1])}]",
            lambda: f"{x}.flatten({self.dim()}, {self.dim()})",
            lambda: f"{x}.contiguous(memory_format={self.format(rank)})",
            lambda: f"{x}.clone(memory_format={self.format(rank)})",
            lambda: f"{x}.clone()",
            lambda: f"empty_like({x})",
            *[lambda: f"{x}.view({self.regrouped()})", lambda: f"{x}.reshape({self.regrouped()})"] * 2,
            *[lambda: x + self.index(), self.joined, self.pointwise, self.pointwise] * 2,
        ]
        return rng.choice(rules)()

    def questions(self) -> list[str]:
        x, rank = self.chain.last, self.x.dim()
        order = tuple(self.x.dim_order())
        return [
            f"{x}.is_contiguous(memory_format={self.format(rank)})",
            f"is_non_overlapping_and_dense({x})",
            f"is_non_overlapping({x})",
            f"may_overlap({x}, x0)",
            f"can_view({x}, {self.regrouped()})",
            f"can_broadcast({x}, x0)",
            f"same_layout({x}, empty({x}.shape, memory_format={self.format(rank)}))",
            f"should_fold({x}, empty([2, 2]))",
            f"has_ambiguous_dim_order({x})",
            f"{x}.dim_order() == {order}",
            f"suggest_memory_format({x}) == contiguous_format",
        ]
