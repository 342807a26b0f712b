"""Builds a kernel statement by statement:

b = Builder("axpy")
n = b.size("N", 1024)
a, x, y = b.input("a", "f32"), b.input("x", "f32", n), b.inout("y", "f32", n)
with b.loop("i", n) as i:
    y[i] += a * x[i]
kernel = b.build()
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import EllipsisType
from typing import TypeAlias

from numpy.typing import DTypeLike

from nestsmith import _core
from nestsmith._core import Kernel
from nestsmith.errors import Error
from nestsmith.expr import Expr, Operand, Update, node_of, nodes_of, type_name

Subscripts: TypeAlias = "Operand | tuple[Operand, ...] | EllipsisType"


class Array(Expr):
    """An argument or a temporary. A scalar is an expression itself, and `x[...] = value` stores to it."""

    __iter__ = None  # or Python would count subscripts for ever

    def __init__(self, builder: Builder, name: str, type: str, rank: int) -> None:
        self._builder = builder
        self._cell_type = type
        self.name = name
        self.rank = rank

    @property
    def node(self) -> _core.Node:
        return self[...].node

    def __repr__(self) -> str:
        return self.name

    def __getitem__(self, subscripts: Subscripts) -> Expr:
        if isinstance(subscripts, EllipsisType):
            subscripts = ()
        elif not isinstance(subscripts, tuple):
            subscripts = (subscripts,)
        if len(subscripts) != self.rank:
            raise Error(f"{self.name} takes {self.rank} subscripts, not {len(subscripts)}")
        return Expr(_core.cell(self.name, self._cell_type, [node_of(index, "i64") for index in subscripts]))

    def __setitem__(self, subscripts: Subscripts, value: Operand) -> None:
        cell = self[subscripts]
        if isinstance(value, Update) and value.cell.node == cell.node:
            self._builder.store(cell, value.value, op=value.store_op)
        else:
            self._builder.store(cell, value)

    def _update(self, op: str, value: Operand) -> Expr:
        self[...] = super()._update(op, value)
        return self


class Builder:
    """A name that is used again gets a suffix, as in text."""

    def __init__(self, name: str, *, relaxed: bool = False) -> None:
        self._core = _core.KernelBuilder(name)
        self._definitions: list[Callable[[], None]] = []
        if relaxed:
            self._core.relax()

    def size(self, name: str, value: int) -> Expr:
        """A symbolic size, with the value that runs use."""
        return Expr(self._core.size(name, value))

    def assume(self, condition: Expr) -> None:
        """Narrows the allowed sizes."""
        self._core.assume(condition.node)

    def input(self, name: str, dtype: DTypeLike, *dims: Operand) -> Array:
        return self._buffer("in", name, dtype, dims)

    def output(self, name: str, dtype: DTypeLike, *dims: Operand) -> Array:
        return self._buffer("out", name, dtype, dims)

    def inout(self, name: str, dtype: DTypeLike, *dims: Operand) -> Array:
        return self._buffer("inout", name, dtype, dims)

    def tmp(self, name: str, dtype: DTypeLike, *dims: Operand) -> Array:
        """A temporary, which lives to the end of the current block."""
        return self._buffer("tmp", name, dtype, dims)

    def let(self, name: str, value: Operand) -> Expr:
        """The value that the expression has here."""
        return Expr(self._core.let(name, *nodes_of(value)))

    def store(self, cell: Expr, value: Operand, *, op: str = "", label: str = "") -> None:
        """`cell = value`, or `cell op= value` for an `op` such as "+" or "max". Steps use the label."""
        self._core.store(cell.node, op, node_of(value, cell.type), label)

    @contextmanager
    def loop(
        self,
        name: str,
        start: Operand,
        stop: Operand | None = None,
        *,
        vector: int = 0,
        parallel: bool = False,
    ) -> Iterator[Expr]:
        """Counts as range() does, with one bound or two."""
        lo, hi = (0, start) if stop is None else (start, stop)
        index = self._core.begin_loop(name, node_of(lo, "i64"), node_of(hi, "i64"), vector, parallel)
        yield Expr(index)
        self._core.end()

    @contextmanager
    def if_(self, condition: Expr) -> Iterator[None]:
        self._core.begin_if(node_of(condition, "bool"))
        yield
        self._core.end()

    @contextmanager
    def else_(self) -> Iterator[None]:
        """Directly after an `if_` block."""
        self._core.begin_else()
        yield
        self._core.end()

    def function(
        self, result: DTypeLike, /, **parameters: DTypeLike
    ) -> Callable[[Callable[..., Operand]], Callable[..., Expr]]:
        """A decorator that makes a `fn` of a Python function, which may call itself."""
        result_type = type_name(result)
        variables = {name: _core.variable(name, type_name(dtype)) for name, dtype in parameters.items()}

        def decorate(body: Callable[..., Operand]) -> Callable[..., Expr]:
            def define() -> None:
                value = body(**{name: Expr(variable) for name, variable in variables.items()})
                self._core.define(body.__name__, list(variables.values()), node_of(value, result_type))

            def call(*arguments: Operand) -> Expr:
                if len(arguments) != len(variables):
                    raise TypeError(f"{body.__name__} takes {len(variables)} arguments, not {len(arguments)}")
                nodes = list(map(node_of, arguments, (variable.type for variable in variables.values())))
                return Expr(_core.call(body.__name__, result_type, nodes))

            # The body runs in build(), once its own name is bound.
            self._definitions.append(define)
            return call

        return decorate

    def build(self) -> Kernel:
        """Verifies the kernel, and proves its marks."""
        while self._definitions:
            self._definitions[0]()
            del self._definitions[0]
        return self._core.build()

    def _buffer(self, role: str, name: str, dtype: DTypeLike, dims: tuple[Operand, ...]) -> Array:
        type = type_name(dtype)
        unique = self._core.buffer(role, name, type, [node_of(dim, "i64") for dim in dims])
        return Array(self, unique, type, len(dims))
