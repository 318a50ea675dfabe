"""PyTorch's `ShapeEnv`, TVM's analyzer and Z3. Each needs its own package, and only when it is used."""

import operator
from abc import ABC, abstractmethod
from contextlib import ExitStack
from importlib import import_module
from typing import Any

OPERATORS: dict[str, Any] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "And": operator.and_,
    "Or": operator.or_,
}


class Peer(ABC):
    """One case's state. `names` holds its symbols, and what each operator means."""

    def __init__(self) -> None:
        self.names = dict(OPERATORS)
        self.scopes = ExitStack()

    @abstractmethod
    def symbol(self, name: str, low: int | None, high: int | None) -> Any: ...

    @abstractmethod
    def assume(self, fact: Any) -> None: ...

    @abstractmethod
    def ask(self, question: Any) -> bool | None: ...

    def simplify(self, value: Any) -> Any:
        raise NotImplementedError


class Torch(Peer):
    def __init__(self) -> None:
        super().__init__()
        torch, self.shapes = import_module("torch"), import_module("torch.fx.experimental.symbolic_shapes")
        self.env = self.shapes.ShapeEnv()
        self.names |= {"Constant": lambda value: value, "Not": torch.sym_not, "IfExp": torch.sym_ite}
        self.names |= {"min": torch.sym_min, "max": torch.sym_max, "abs": abs}

    def symbol(self, name: str, low: int | None, high: int | None) -> Any:
        symbol = self.env.create_unbacked_symint()
        if low is not None or high is not None:
            self.shapes.constrain_range(symbol, min=low, max=high)
        return symbol

    def assume(self, fact: Any) -> None:
        self.shapes.expect_true(fact)

    def ask(self, question: Any) -> bool | None:
        if isinstance(question, bool):
            return question
        answer = self.env._maybe_evaluate_static(question.node.expr)
        return None if answer is None else bool(answer)

    def layout_names(self) -> dict[str, Any]:
        """The language's layout names on fake tensors, with the two predicates that PyTorch has."""
        torch, common = import_module("torch"), import_module("torch._prims_common")
        self.scopes.enter_context(
            import_module("torch._subclasses.fake_tensor").FakeTensorMode(shape_env=self.env)
        )
        self.scopes.enter_context(self.env.ignore_fresh_unbacked_symbols())
        plain = ["empty", "empty_strided", "channels_last", "channels_last_3d", "contiguous_format"]
        return {name: getattr(torch, name) for name in plain} | {
            "Max": torch.sym_max,
            "Min": torch.sym_min,
            "is_contiguous": lambda x, memory_format=torch.contiguous_format: (
                common.is_contiguous_for_memory_format_or_false(x, memory_format=memory_format)
            ),
            "is_non_overlapping_and_dense": common.is_non_overlapping_and_dense_or_false,
        }


class Tvm(Peer):
    def __init__(self) -> None:
        super().__init__()
        tvm = import_module("tvm")
        self.ir, self.sym, self.analyzer = tvm.tirx, tvm.sym, tvm.sym.Analyzer()
        extension = tvm.sym.Extension
        self.analyzer.enabled_extensions = (
            extension.TransitivelyProveInequalities | extension.ComparisonOfProductAndSum
        )
        spelling = {
            "Mult": "Mul",
            "Mod": "FloorMod",
            "Eq": "EQ",
            "NotEq": "NE",
            "Lt": "LT",
            "LtE": "LE",
            "Gt": "GT",
        }
        spelling |= {"GtE": "GE", "IfExp": "Select", "min": "Min", "max": "Max", "Not": "Not"}
        self.names = {name: getattr(self.ir, spelling.get(name, name)) for name in {*OPERATORS, *spelling}}
        self.names["Constant"] = lambda value: self.ir.IntImm(
            "bool" if isinstance(value, bool) else "int64", value
        )

    def symbol(self, name: str, low: int | None, high: int | None) -> Any:
        symbol, bound = self.ir.Var(name, "int64"), self.sym.ConstIntBound
        self.analyzer.update(
            symbol, bound(bound.NEG_INF if low is None else low, bound.POS_INF if high is None else high)
        )
        return symbol

    def assume(self, fact: Any) -> None:
        self.scopes.enter_context(self.analyzer.constraint_scope(fact))

    def ask(self, question: Any) -> bool | None:
        answer = self.simplify(question)
        return bool(answer.value) if isinstance(answer, self.ir.IntImm) else None

    def simplify(self, value: Any) -> Any:
        return self.analyzer.simplify(value)


class Z3(Peer):
    """Every divisor is taken to be nonzero, so a question that tests one first may be misjudged."""

    def __init__(self) -> None:
        super().__init__()
        z3 = self.z3 = import_module("z3")
        self.solver = z3.Solver()
        self.solver.set(timeout=1000)
        self.nonzero: list[Any] = []
        self.names |= {"And": z3.And, "Or": z3.Or, "Not": z3.Not, "IfExp": z3.If}
        self.names |= {"min": lambda a, b: z3.If(b < a, b, a), "max": lambda a, b: z3.If(b > a, b, a)}
        self.names |= {"FloorDiv": self.floor_div, "Mod": lambda a, b: a - b * self.floor_div(a, b)}
        self.names["Constant"] = lambda value: (z3.BoolVal if isinstance(value, bool) else z3.IntVal)(value)

    def floor_div(self, a: Any, b: Any) -> Any:
        if self.z3.is_int_value(b) and b.as_long() > 0:
            return a / b
        self.nonzero.append(b != 0)
        return self.z3.If(b < 0, -a / -b, a / b)

    def symbol(self, name: str, low: int | None, high: int | None) -> Any:
        symbol = self.z3.Int(name)
        self.solver.add(low is None or symbol >= low, high is None or symbol <= high)
        return symbol

    def assume(self, fact: Any) -> None:
        self.solver.add(fact, *self.nonzero)
        self.nonzero = []

    def ask(self, question: Any) -> bool | None:
        nonzero, self.nonzero = self.nonzero, []
        for answer in (True, False):
            if self.solver.check(question != answer, *nonzero) == self.z3.unsat:
                return answer
        return None


PEERS: dict[str, type[Peer]] = {"PyTorch": Torch, "TVM": Tvm, "Z3": Z3}
