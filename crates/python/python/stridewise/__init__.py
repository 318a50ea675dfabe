"""Symbolic shape reasoning for tensor compilers.

>>> env = Env()
>>> tokens = env.unbacked("tokens", min=0)
>>> env.check(tokens % 4 == 0)
>>> env.ask(tokens // 2 * 2 == tokens)
true
>>> env.guard_or_false(env.empty(tokens, 8).t().is_contiguous())
False

The PyTorch plug-in is in `stridewise.torch`. Nothing else needs PyTorch.
"""

import importlib
from types import ModuleType

from ._native import (
    Answer,
    Branch,
    Check,
    Checker,
    Chosen,
    Cond,
    Decision,
    Env,
    Explanation,
    Fact,
    Fix,
    Float,
    Int,
    Layout,
    Predicate,
    Profile,
    __version__,
    cat,
    elementwise,
    run_script,
    same_dim_order,
    sym_and,
    sym_float,
    sym_ite,
    sym_max,
    sym_min,
    sym_not,
    sym_or,
    transcript,
)
from .errors import (
    ContradictionError,
    DataDependentError,
    DeclarationError,
    Error,
    LayoutError,
    LimitError,
    NoValueError,
    ScopeError,
    ScriptError,
    UnsupportedTorchError,
)

__all__ = [
    "Answer",
    "Branch",
    "Check",
    "Checker",
    "Chosen",
    "Cond",
    "ContradictionError",
    "DataDependentError",
    "Decision",
    "DeclarationError",
    "Env",
    "Error",
    "Explanation",
    "Fact",
    "Fix",
    "Float",
    "Int",
    "Layout",
    "LayoutError",
    "LimitError",
    "NoValueError",
    "Predicate",
    "Profile",
    "ScopeError",
    "ScriptError",
    "UnsupportedTorchError",
    "__version__",
    "cat",
    "elementwise",
    "run_script",
    "same_dim_order",
    "sym_and",
    "sym_float",
    "sym_ite",
    "sym_max",
    "sym_min",
    "sym_not",
    "sym_or",
    "transcript",
]


def __getattr__(name: str) -> ModuleType:
    """Imports `stridewise.torch` on first use, so that `import stridewise` does not import PyTorch."""
    if name == "torch":
        return importlib.import_module(".torch", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
