"""The engine's view of one `ShapeEnv`, which answers its questions."""

from __future__ import annotations

import enum
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

import sympy
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from .._native import Cond
from ._ledger import Ledger
from ._theory import Theory


class Verdict(enum.Enum):
    """What the engine makes of a condition."""

    TRUE = enum.auto()
    FALSE = enum.auto()
    UNKNOWN = enum.auto()
    ABSTAIN = enum.auto()
    """It cannot read the condition, or lacks a fact about it, so PyTorch may know better."""


class Mirror:
    """Keeps a ledger, and the theories that different questions may be answered from."""

    def __init__(self, shape_env: ShapeEnv) -> None:
        self.is_paused = False
        """While this is set, every question goes PyTorch's own way."""
        self._shape_env = weakref.proxy(shape_env)
        self._symbols: dict[sympy.Basic, frozenset[sympy.Symbol]] = {}
        self._start()

    def _start(self) -> None:
        self.proved: dict[sympy.Basic, bool] = {}
        """Each condition that the engine has settled, with its value."""
        self.routine: set[sympy.Basic] = set()
        """Those of them that need no special care, whoever asks."""
        self._ledger = Ledger(self._shape_env)
        self._theories: dict[tuple[bool, bool], Theory] = {}

    @contextmanager
    def paused(self) -> Iterator[None]:
        was_paused, self.is_paused = self.is_paused, True
        try:
            yield
        finally:
            self.is_paused = was_paused

    def symbols(self, expr: sympy.Basic) -> frozenset[sympy.Symbol]:
        """`expr.free_symbols`, which sympy would work out again at each use."""
        if (symbols := self._symbols.get(expr)) is None:
            parts = [[expr]] if expr.is_Symbol else map(self.symbols, expr.args)
            symbols = self._symbols[expr] = frozenset().union(*parts)
        return symbols

    def is_backed(self, expr: sympy.Basic) -> bool:
        return bool(self._shape_env.backed_var_to_val.keys() >= self.symbols(expr))

    def theory(self, expr: sympy.Basic, *, small_sizes: bool = False) -> Theory:
        """The facts that may answer `expr`, up to date.

        Guards choose a program before any assert runs, so a backed question is never answered from data.
        """
        while not self._ledger.update(self.symbols(expr)):
            self._start()
        data = not self.is_backed(expr)
        if (theory := self._theories.get((data, small_sizes))) is None:
            theory = Theory(self._shape_env, data=data, small_sizes=small_sizes)
            self._theories[data, small_sizes] = theory
        theory.catch_up(self._ledger.entries)
        return theory

    def ask(self, expr: sympy.Basic, *, small_sizes: bool = False) -> Verdict:
        theory = self.theory(expr, small_sizes=small_sizes)
        known = None if small_sizes else self.proved.get(expr)
        if known is None:
            if not isinstance(question := theory.term(expr), Cond):
                return Verdict.ABSTAIN
            if (known := theory.env.ask(question).known) is None:
                return (
                    Verdict.UNKNOWN if theory.incomplete.isdisjoint(self.symbols(expr)) else Verdict.ABSTAIN
                )
            self.proved[expr] = known
        return Verdict.TRUE if known else Verdict.FALSE


_MIRRORS: weakref.WeakKeyDictionary[ShapeEnv, Mirror] = weakref.WeakKeyDictionary()


def mirror_of(shape_env: ShapeEnv) -> Mirror:
    if (mirror := _MIRRORS.get(shape_env)) is None:
        mirror = _MIRRORS[shape_env] = Mirror(shape_env)
    return mirror


def forget_mirrors() -> None:
    _MIRRORS.clear()
