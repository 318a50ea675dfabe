"""Dropping the guards of an exported program that its other guards imply.

A guard that earlier ones imply is never recorded, but a later one can also make it redundant, as
`h // 32 > 1` does `h >= 4`. The program accepts exactly the same inputs without it.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy
from torch._dynamo.source import ConstantSource, TensorProperty, TensorPropertySource
from torch.export import exported_program
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from .._native import Cond, Env, Int
from ..errors import Error
from ._mirror import mirror_of
from ._patch import Hook
from ._translate import Translator, Untranslatable


def _enforced_guards(env: Env, shape_env: ShapeEnv) -> dict[int, Cond]:
    """The guards that the program will check, by position. Ranges are left out, as it may not check those."""

    def declare(symbol: sympy.Symbol) -> Int:
        sources, hint = shape_env.var_to_sources.get(symbol), shape_env.backed_var_to_val.get(symbol)
        if not sources or hint is None or not hint.is_Integer:
            raise Untranslatable
        # PyTorch emits no guard that mentions anything but an input.
        if any(isinstance(source, ConstantSource) or "L['self']" in source.name for source in sources):
            raise Untranslatable
        is_size = isinstance(sources[0], TensorPropertySource) and sources[0].prop is TensorProperty.SIZE
        return env.backed(symbol.name, int(hint), min=0 if is_size else None)

    translate = Translator(env, declare)
    terms = (translate.attempt(guard.expr) for guard in shape_env.guards)
    return {index: term for index, term in enumerate(terms) if isinstance(term, Cond)}


@contextlib.contextmanager
def _assuming(env: Env, facts: Sequence[Cond]) -> Iterator[None]:
    with env.given(True):
        for fact in facts:
            env.assume(fact)
        yield


def _needed(env: Env, guards: dict[int, Cond]) -> dict[int, Cond]:
    """Some of `guards` that imply them all. Halving assumes each one log n times instead of n."""
    items = list(guards.items())
    if len(items) < 2:
        return {index: guard for index, guard in items if not env.proves(guard)}
    early, late = dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])
    with _assuming(env, list(late.values())):
        early = _needed(env, early)
    with _assuming(env, list(early.values())):
        return early | _needed(env, late)


def _prune_then_print(original: Callable[..., list[str]], graph_module: Any) -> list[str]:
    shape_env = exported_program._get_shape_env(graph_module)
    if shape_env is not None and len(shape_env.guards) > 1:
        env = Env()
        guards = _enforced_guards(env, shape_env)
        # Past a limit of the engine, every guard stays.
        with contextlib.suppress(Error):
            implied = guards.keys() - _needed(env, guards).keys()
            mirror_of(shape_env).drop_guards(implied)
    return original(graph_module)


HOOKS = (Hook(exported_program, "_convert_guards_to_code", "graph_module", _prune_then_print),)
