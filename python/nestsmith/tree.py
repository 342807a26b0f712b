"""A kernel's statements as plain objects, for transforms to read and rebuild.

Nothing here changes a kernel: make new statements, as with dataclasses.replace, and give them to with_body.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from nestsmith import _core
from nestsmith._core import Kernel
from nestsmith.errors import Error
from nestsmith.expr import Expr, Operand, node_of, nodes_of

Statement: TypeAlias = "Loop | If | Store | Let | Tmp"


@dataclass(eq=False, slots=True)
class Loop:
    var: str
    lo: Expr
    hi: Expr  # one past the last value
    body: list[Statement]
    vector: int = 0
    parallel: bool = False
    independent: bool = False

    @property
    def index(self) -> Expr:
        return variable(self.var)


@dataclass(eq=False, slots=True)
class If:
    condition: Expr
    then_body: list[Statement]
    else_body: Sequence[Statement] = ()
    likelihood: str = ""  # or "likely", or "unlikely"


@dataclass(eq=False, slots=True)
class Store:
    buffer: str
    indices: list[Expr]
    value: Expr
    op: str = ""  # of a compound store, such as "+" or "max"
    label: str = "s"


@dataclass(eq=False, slots=True)
class Let:
    name: str
    value: Expr


@dataclass(eq=False, slots=True)
class Tmp:
    name: str
    type: str
    dims: list[Expr]


def variable(name: str, type: str = "i64") -> Expr:
    """A size, a loop's index or a `let`."""
    return Expr(_core.variable(name, type))


def body(kernel: Kernel) -> list[Statement]:
    return _core.body(kernel)


def with_body(kernel: Kernel, statements: Iterable[Statement]) -> Kernel:
    """Raises InvalidKernel. A repeated name gets a suffix, and a mark that no longer holds is dropped."""
    return _core.with_body(kernel, _packed(statements))


def walk(statements: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement at any depth, in print order."""
    for statement in statements:
        yield statement
        if isinstance(statement, Loop):
            yield from walk(statement.body)
        elif isinstance(statement, If):
            yield from walk([*statement.then_body, *statement.else_body])


def rewrite_loop(
    kernel: Kernel, name: str, rewrite: Callable[[Loop], Iterable[Statement] | Statement | None]
) -> Kernel | None:
    """The kernel with what `rewrite` gives in the place of that loop; or None, if it gives None."""
    statements = body(kernel)
    for block in _blocks(statements):
        for position, statement in enumerate(block):
            if isinstance(statement, Loop) and statement.var == name:
                result = rewrite(statement)
                if result is None:
                    return None
                block[position : position + 1] = result if isinstance(result, Iterable) else [result]
                return with_body(kernel, statements)
    raise Error(f"there is no loop '{name}'")


def substitute(statements: Iterable[Statement], name: str, value: Operand) -> list[Statement]:
    """With `value` for each use of that variable. A number is an i64 or an f64."""
    (node,) = nodes_of(value)
    return _map_whole(statements, lambda expr: Expr(_core.substitute(expr.node, name, node)))


def map_exprs(statements: Iterable[Statement], rewrite: Callable[[Expr], Operand | None]) -> list[Statement]:
    """With what `rewrite` gives for each part of each expression, operands first. None keeps that part."""

    def visit(expr: Expr) -> Expr:
        if operands := expr.operands:
            expr = expr.with_operands(*map(visit, operands))
        result = rewrite(expr)
        return expr if result is None else Expr(node_of(result, expr.type))

    return _map_whole(statements, visit)


def _blocks(statements: list[Statement]) -> Iterator[list[Statement]]:
    yield statements
    for statement in walk(statements):
        if isinstance(statement, Loop):
            yield statement.body
        elif isinstance(statement, If):
            statement.else_body = list(statement.else_body)
            yield from (statement.then_body, statement.else_body)


def _map_whole(statements: Iterable[Statement], change: Callable[[Expr], Expr]) -> list[Statement]:
    def indices(values: Iterable[Operand]) -> list[Expr]:
        return [change(Expr(node)) for node in _indices(values)]

    def mapped(it: Statement) -> Statement:
        match it:
            case Loop():
                lo, hi = indices([it.lo, it.hi])
                return replace(it, lo=lo, hi=hi, body=_map_whole(it.body, change))
            case If():
                bodies = _map_whole(it.then_body, change), _map_whole(it.else_body, change)
                return If(change(it.condition), *bodies, it.likelihood)
            case Store():
                return Store(it.buffer, indices(it.indices), change(it.value), it.op, it.label)
            case Let():
                return Let(it.name, change(it.value))
            case Tmp():
                return Tmp(it.name, it.type, indices(it.dims))
        raise _not_a_statement(it)

    return list(map(mapped, statements))


def _indices(values: Iterable[Operand]) -> list[_core.Node]:
    return [node_of(value, "i64") for value in values]


def _packed(statements: Iterable[Statement]) -> list[_core.Statement]:
    def pack(it: Statement) -> _core.Statement:
        match it:
            case Loop():
                lo, hi = _indices([it.lo, it.hi])
                return _core.loop_statement(
                    it.var, lo, hi, _packed(it.body), it.vector, it.parallel, it.independent
                )
            case If():
                condition = node_of(it.condition, "bool")
                return _core.if_statement(
                    condition, _packed(it.then_body), _packed(it.else_body), it.likelihood
                )
            case Store():
                return _core.store_statement(
                    it.buffer, _indices(it.indices), nodes_of(it.value)[0], it.op, it.label
                )
            case Let():
                return _core.let_statement(it.name, nodes_of(it.value)[0])
            case Tmp():
                return _core.tmp_statement(it.name, it.type, _indices(it.dims))
        raise _not_a_statement(it)

    return list(map(pack, statements))


def _not_a_statement(value: object) -> TypeError:
    return TypeError(f"a statement is a Loop, If, Store, Let or Tmp, not a {type(value).__name__}")
