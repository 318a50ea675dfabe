"""Reads `.shape` files for a peer, with every operator turned into a call that the peer defines."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType
from typing import NamedTuple


class Line(NamedTuple):
    number: int
    verb: str
    rest: str
    label: str


def cases(path: Path) -> Iterator[list[Line]]:
    case: list[Line] = []
    for number, text in enumerate(path.read_text().splitlines(), 1):
        code, _, comment = text.partition("#")
        verb, _, rest = code.strip().partition(" ")
        if verb == "case":
            yield case
            case = []
        elif verb:
            case.append(Line(number, verb, rest.strip(), "".join(comment.split()[:1])))
    yield case


def declaration(rest: str) -> tuple[str, int | None, int | None]:
    """A symbol's name and bounds. Hints are left out, since `ask` reads none."""
    bounds = re.search(r"\[(.*),(.*)\]", rest)
    low, high = (
        (None if "inf" in bound else int(bound) for bound in bounds.groups()) if bounds else (None, None)
    )
    return rest.split()[0], low, high


def call(name: str, *arguments: ast.expr) -> ast.expr:
    """`name(a, b, c)` is `name(name(a, b), c)` for the operators that take any number."""
    if len(arguments) > 2 and name != "IfExp":
        arguments = (call(name, *arguments[:-1]), arguments[-1])
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def as_calls(node: ast.expr) -> ast.expr:
    match node:
        case ast.Constant() | ast.UnaryOp(op=ast.USub(), operand=ast.Constant()):
            return call("Constant", node)
        case ast.UnaryOp(op=ast.USub()):
            return as_calls(ast.BinOp(ast.Constant(0), ast.Sub(), node.operand))
        case ast.UnaryOp():
            return call("Not", as_calls(node.operand))
        case ast.BinOp(op=ast.Pow(), right=ast.Constant(value=int(power))) if power > 1:
            return call("Mult", *[as_calls(node.left)] * power)
        case ast.BinOp():
            return call(type(node.op).__name__, as_calls(node.left), as_calls(node.right))
        case ast.BoolOp():
            return call(type(node.op).__name__, *map(as_calls, node.values))
        case ast.IfExp():
            return call("IfExp", *map(as_calls, [node.test, node.body, node.orelse]))
        case ast.Call(func=ast.Name(id=name)):
            return call(name, *map(as_calls, node.args))
        case ast.Compare():
            sides = [as_calls(side) for side in [node.left, *node.comparators]]
            links = [call(type(op).__name__, *sides[at : at + 2]) for at, op in enumerate(node.ops)]
            return links[0] if len(links) == 1 else call("And", *links)
    return node


@cache
def compiled(text: str) -> CodeType:
    tree = ast.Expression(as_calls(ast.parse(text, mode="eval").body))
    return compile(ast.fix_missing_locations(tree), "<shape>", "eval")
