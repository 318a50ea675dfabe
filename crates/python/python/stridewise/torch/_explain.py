"""Adding witnesses and verified fixes to PyTorch's data-dependent errors."""

from __future__ import annotations

import ast
import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from torch._dynamo.symbolic_convert import InstructionTranslator
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from .._native import Cond, Explanation
from ..errors import Error
from ._frames import PLUG_IN_FOLDER, TORCH_FOLDER, first_frame_outside
from ._mirror import mirror_of
from ._patch import Hook
from ._questions import is_condition

_MAX_SHOWN_SYMBOLS = 16
_MAX_SEARCHED_ITEMS = 4096


class _TorchSyntax(ast.NodeTransformer):
    """Renames symbols, and rewrites the parts of plain Python that would call `bool()` on a `SymBool`."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = {"min": "torch.sym_min", "max": "torch.sym_max", "float": "torch.sym_float", **names}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Name(self._names.get(node.id, node.id))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        op = ast.BitAnd() if isinstance(node.op, ast.And) else ast.BitOr()
        parts: list[ast.expr] = [self.visit(value) for value in node.values]
        return functools.reduce(lambda left, right: ast.BinOp(left, op, right), parts)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return self._call("torch.sym_not", node.operand)
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        return self._call("torch.sym_ite", node.test, node.body, node.orelse)

    def _call(self, function: str, *args: ast.expr) -> ast.expr:
        return ast.Call(ast.Name(function), [self.visit(arg) for arg in args], [])


def _render(explanation: Explanation, symbols: list[str], names: Mapping[str, str]) -> str:
    lines = ["stridewise: the facts so far do not settle it."]
    shown = symbols[:_MAX_SHOWN_SYMBOLS]
    for value, witness in (("true", explanation.true_at), ("false", explanation.false_at)):
        if witness:
            values = ", ".join(f"{names.get(name, name)} = {witness[name]}" for name in shown)
            lines.append(f"  It is {value} at {values}{', ...' if shown != symbols else ''}.")
    for fix in explanation.fixes:
        check = ast.unparse(_TorchSyntax(names).visit(ast.parse(repr(fix.check))))
        lines.append(f"  torch._check({check}) makes it {str(fix.answer).lower()}.")
    return "\n".join(lines)


def _user_locals() -> Mapping[str, Any]:
    """The traced values of the local variables in the user's function."""
    try:
        variables = InstructionTranslator.current_tx().output.current_tx.symbolic_locals
    except AttributeError:
        frame = first_frame_outside((TORCH_FOLDER, PLUG_IN_FOLDER))
        return frame.f_locals if frame else {}
    # Reading an attribute of a lazy variable would make Dynamo guard on it.
    proxies = {name: vars(variable.unwrap()).get("proxy") for name, variable in variables.items()}
    return {
        name: proxy.node.meta.get("example_value")
        for name, proxy in proxies.items()
        if isinstance(proxy, torch.fx.Proxy)
    }


def _sizes_in(name: str, value: Any, depth: int = 2) -> Iterator[tuple[str, str]]:
    """Each symbolic size in a variable, with the way to write it."""
    if isinstance(value, torch.SymInt):
        yield str(value), name
    elif isinstance(value, torch.Tensor) and not value.is_nested:
        yield from _sizes_in(f"{name}.shape", value.shape)
    elif isinstance(value, (list, tuple)) and depth:
        for index, item in enumerate(value[:_MAX_SEARCHED_ITEMS]):
            yield from _sizes_in(f"{name}[{index}]", item, depth - 1)


def _user_names(env: ShapeEnv) -> dict[str, str]:
    """For each symbol, its shortest spelling by a local variable, or else the input that it came from."""
    names = {symbol.name: sources[0].name for symbol, sources in env.var_to_sources.items() if sources}
    with torch._C.DisableTorchFunction():
        local = [size for name, value in _user_locals().items() for size in _sizes_in(name, value)]
    return names | dict(sorted(local, key=lambda size: -len(size[1])))


def _make_error(
    original: Callable[..., Any], env: ShapeEnv, expr: Any, unhinted_expr: Any, **kwargs: Any
) -> Any:
    error = original(env, expr, unhinted_expr, **kwargs)
    if not is_condition(unhinted_expr):
        return error
    mirror = mirror_of(env)
    theory, symbols = mirror.theory(unhinted_expr), mirror.symbols(unhinted_expr)
    question = theory.term(unhinted_expr)
    if not isinstance(question, Cond) or not theory.incomplete.isdisjoint(symbols):
        return error
    # Past a limit, PyTorch's own error is still the one to raise.
    with contextlib.suppress(Error, RecursionError):
        explanation = theory.env.explain(question)
        if explanation.answer.known is None:
            note = _render(explanation, sorted(symbol.name for symbol in symbols), _user_names(env))
            headline, _, rest = error.args[0].partition("\n")
            error.args = (f"{headline}\n\n{note}\n{rest}",)
    return error


HOOKS = (
    Hook(ShapeEnv, "_make_data_dependent_error", "self expr unhinted_expr expr_sym_node_id", _make_error),
)
