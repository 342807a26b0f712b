"""Expressions for the builder. A number beside an expression takes that expression's type."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import NoReturn, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from nestsmith import _core

Operand: TypeAlias = "Expr | float"

_LOGICAL = {"&": "&&", "|": "||", "~": "!"}


def type_name(dtype: DTypeLike) -> str:
    """For "f32", "float32" or numpy.float32. A string is ours first: NumPy's "i8" has eight bytes."""
    return dtype if isinstance(dtype, str) else np.dtype(dtype).name


def node_of(value: Operand, type: str) -> _core.Node:
    return value.node if isinstance(value, Expr) else _core.literal(value, type)


def nodes_of(*operands: Operand) -> list[_core.Node]:
    """With no expression among them, numbers are i64 or f64."""
    type = next((operand.type for operand in operands if isinstance(operand, Expr)), None)
    if type is None and all(isinstance(operand, bool) for operand in operands):
        type = "bool"
    elif type is None:
        type = "i64" if all(isinstance(operand, Integral) for operand in operands) else "f64"
    return [node_of(operand, type) for operand in operands]


def _apply(op: str, *operands: Operand) -> Expr:
    nodes = nodes_of(*operands)
    type = nodes[0].type
    # The language has one division, which Python spells in two ways.
    if op == "/" and not type.startswith("f"):
        raise TypeError("/ needs floats: use // on integers, or cast them")
    if op == "//" and type.startswith("f"):
        raise TypeError("// needs integers: use floor(a / b) on floats")
    op = _LOGICAL.get(op, op) if type == "bool" else op.replace("//", "/")
    return Expr(_core.operation(op, nodes))


def _infix(op: str) -> Callable[[Operand, Operand], Expr]:
    return lambda left, right: _apply(op, left, right)


def _reflected(op: str) -> Callable[[Expr, Operand], Expr]:
    return lambda right, left: _apply(op, left, right)


def _in_place(op: str) -> Callable[[Expr, Operand], Expr]:
    return lambda cell, value: cell._update(op, value)


class Expr:
    """A formula, which is evaluated wherever it is used; Builder.let keeps a value."""

    # NumPy's scalars then leave `number * expr` to us.
    __array_ufunc__ = None

    def __init__(self, node: _core.Node) -> None:
        self._node = node

    @property
    def node(self) -> _core.Node:
        return self._node

    @property
    def type(self) -> str:
        return self.node.type

    @property
    def op(self) -> str:
        """An operator as the language spells it; or "constant", "variable", "load", "call" or "sum".

        A "sum" is index arithmetic in canonical form, whose operands are its terms without their factors.
        """
        return _core.op_of(self.node)

    @property
    def operands(self) -> list[Expr]:
        """For a load, its subscripts."""
        return list(map(Expr, _core.operands_of(self.node)))

    @property
    def symbol(self) -> str:
        """The name of the variable, buffer or function; else empty."""
        return _core.name_of(self.node)

    @property
    def number(self) -> float | None:
        """The value of a constant."""
        return _core.number_of(self.node)

    @property
    def is_pure(self) -> bool:
        """With no load and no call, it cannot fault, and no store changes its value."""
        return _core.is_pure(self.node)

    def terms(self) -> tuple[list[tuple[int, Expr]], int]:
        """An index as a sum: each term with its factor, and the constant."""
        terms, constant = _core.terms_of(self.node)
        return [(factor, Expr(atom)) for factor, atom in terms], constant

    def with_operands(self, *operands: Expr) -> Expr:
        return Expr(_core.with_operands(self.node, [operand.node for operand in operands]))

    def same_as(self, other: Expr) -> bool:
        """Are they one formula? `==` builds a comparison."""
        return self.node == other.node

    def __repr__(self) -> str:
        return str(self.node)

    def __bool__(self) -> NoReturn:
        raise TypeError(f"`{self}` has no value until the kernel runs: use Builder.if_, where, & or |")

    def _update(self, op: str, value: Operand) -> Expr:
        return Update(self, op, value)

    __add__, __radd__, __iadd__ = _infix("+"), _reflected("+"), _in_place("+")
    __sub__, __rsub__, __isub__ = _infix("-"), _reflected("-"), _in_place("-")
    __mul__, __rmul__, __imul__ = _infix("*"), _reflected("*"), _in_place("*")
    __truediv__, __rtruediv__, __itruediv__ = _infix("/"), _reflected("/"), _in_place("/")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _infix("//"), _reflected("//"), _in_place("//")
    __and__, __rand__, __iand__ = _infix("&"), _reflected("&"), _in_place("&")
    __or__, __ror__, __ior__ = _infix("|"), _reflected("|"), _in_place("|")
    __xor__, __rxor__, __ixor__ = _infix("^"), _reflected("^"), _in_place("^")
    __mod__, __rmod__ = _infix("%"), _reflected("%")
    __pow__, __rpow__ = _infix("pow"), _reflected("pow")
    __lshift__, __rlshift__ = _infix("<<"), _reflected("<<")
    __rshift__, __rrshift__ = _infix(">>"), _reflected(">>")
    __lt__, __le__, __gt__, __ge__ = _infix("<"), _infix("<="), _infix(">"), _infix(">=")

    def __eq__(self, other: Operand) -> Expr:  # type: ignore[override]
        return _apply("==", self, other)

    def __ne__(self, other: Operand) -> Expr:  # type: ignore[override]
        return _apply("!=", self, other)

    def __neg__(self) -> Expr:
        return _apply("-", self)

    def __invert__(self) -> Expr:
        return _apply("~", self)

    def __abs__(self) -> Expr:
        return _apply("abs", self)


class Update(Expr):
    """What `cell += value` gives. Stored to that same cell it stays a compound store, as reductions need."""

    def __init__(self, cell: Expr, op: str, value: Operand) -> None:
        super().__init__(_apply(op, cell, value).node)
        self.cell = cell
        self.store_op = op.replace("//", "/")
        self.value = value


def cast(dtype: DTypeLike, value: Operand) -> Expr:
    return Expr(_core.cast(type_name(dtype), *nodes_of(value)))


def where(condition: Expr, yes: Operand, no: Operand) -> Expr:
    """Evaluates only the side that it picks."""
    return Expr(_core.operation("?:", [node_of(condition, "bool"), *nodes_of(yes, no)]))


def fma(a: Operand, b: Operand, c: Operand) -> Expr:
    return _apply("fma", a, b, c)


def _function(name: str) -> Callable[[Operand], Expr]:
    return lambda value: _apply(name, value)


minimum, maximum, unsigned_shift_right = _infix("min"), _infix("max"), _infix(">>>")
floor, sqrt, exp, log, sin, cos, tanh = map(_function, ["floor", "sqrt", "exp", "log", "sin", "cos", "tanh"])
