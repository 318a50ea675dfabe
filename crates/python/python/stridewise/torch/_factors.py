"""A second try for a question about products of long factors, which the prover would multiply out."""

from __future__ import annotations

import sympy
from torch.utils._sympy.functions import Max, Min

from .._native import Cond, Env, Int
from ..errors import Error
from ._theory import Theory
from ._translate import Translator, Untranslatable


def ask_by_factors(theory: Theory, expr: sympy.Basic) -> bool | None:
    """Answers with a new symbol for each factor, of which only a proved lower bound is known."""
    if not (factors := _factors(expr)):
        return None
    env = Env()

    def stand_in(factor: sympy.Basic) -> Int:
        if not isinstance(term := theory.term(factor), Int):
            raise Untranslatable
        low = next((low for low in (2, 1, 0) if theory.env.proves(term >= low)), None)
        return env.unbacked(f"factor{len(env.symbols)}", low)

    try:
        question = Translator(env, stand_in, opaque=factors)(expr)
        return env.ask(question).known if isinstance(question, Cond) else None
    except (Untranslatable, Error):
        return None


def _factors(expr: sympy.Basic) -> set[sympy.Basic]:
    """The factors of the outermost products, looking through the `max(1, size)` of strides."""
    found, seen, pending = set(), set(), [(expr, False)]
    while pending:
        part, in_product = visit = pending.pop()
        if in_product and not isinstance(part, (sympy.Mul, Max, Min)):
            found.add(part)
        elif visit not in seen:
            seen.add(visit)
            symbolic = [arg for arg in part.args if not arg.is_Number]
            pending += ((arg, in_product or (part.is_Mul and len(symbolic) > 1)) for arg in symbolic)
    return found
