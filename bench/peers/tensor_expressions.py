"""A kernel as TVM's tensor expressions, in Python, if each store defines a whole tensor."""

import math
from collections.abc import Iterable, Sequence
from typing import NoReturn

import nestsmith
from nestsmith import tree
from nestsmith.expr import Expr

from .entries import NoEntry
from .formulas import TYPE_NAMES, functions_of

DTYPES = {name: dtype for dtype, name in TYPE_NAMES.items()} | {"bool": "bool"}
REDUCERS = {"+": ("sum", 0.0), "-": ("sum", 0.0), "max": ("max", -math.inf), "min": ("min", math.inf)}
CALLS = {"&&": "te.all", "||": "te.any", "!": "tirx.Not", "?:": "te.if_then_else", "pow": "te.power"}
CALLS |= {"min": "tirx.min", "max": "tirx.max", "==": "tirx.EQ", "!=": "tirx.NE"}


def refuse(reason: str) -> NoReturn:
    raise NoEntry("inexpressible", reason)


def fixed(expr: Expr) -> int:
    return refuse(f"the bound {expr} varies") if expr.number is None else int(expr.number)


def dtype_of(type: str) -> str:
    """Subscripts are 32 bits wide in TVM."""
    return "int32" if type == "i64" else DTYPES[type]


class Translator:
    def __init__(self, kernel: nestsmith.Kernel) -> None:
        self.functions = functions_of(kernel)
        self.lines: list[str] = []
        self.shapes = {it.name: list(it.shape) for it in kernel.arguments}
        self.dtypes = {it.name: it.dtype for it in kernel.arguments}
        self.latest: dict[str, str] = {}  # each buffer's tensor
        self.constants: dict[str, float] = {}  # of the buffers that hold one number throughout
        self.outer: dict[str, list[str]] = {}  # a tmp gains a dimension for each loop around it
        self.unfinished: dict[str, list[tree.Loop]] = {}  # the loops along which a buffer is reduced
        self.loops: list[tree.Loop] = []
        self.lets: dict[str, Expr] = {}

    def load(self, buffer: str, indices: Sequence[str]) -> str:
        if buffer not in self.latest or any(loop in self.loops for loop in self.unfinished.get(buffer, [])):
            refuse(f"{buffer} is read before it is complete")
        subscripts = ", ".join([*(f"v_{var}" for var in self.outer.get(buffer, [])), *indices])
        cell = f"{self.latest[buffer]}({subscripts})"
        return f"{cell}.astype('int32')" if self.dtypes[buffer].endswith(("8", "16")) else cell

    def expr(self, expr: Expr, bound: dict[str, str], calls: tuple[str, ...] = ()) -> str:
        op, name = expr.op, expr.symbol
        if expr.number is not None:
            number = f"float('{expr.number}')" if expr.type.startswith("f") else int(expr.number)
            return f"tirx.const({number}, '{dtype_of(expr.type)}')"
        if op == "variable":
            return bound.get(name) or (self.expr(self.lets[name], {}) if name in self.lets else f"v_{name}")
        if op == "sum":
            terms, offset = expr.terms()
            return f"({' + '.join(f'{by} * {self.expr(it, bound, calls)}' for by, it in terms)} + {offset})"
        operands = [self.expr(operand, bound, calls) for operand in expr.operands]
        match op, operands:
            case "load", _:
                return self.load(name, operands)
            case "call", _ if name not in calls:
                function = self.functions[name]
                return self.expr(
                    function.body, dict(zip(function.parameters, operands, strict=True)), (*calls, name)
                )
            case "call" | ">>>" | "fma", _:
                refuse(f"no tensor expression means {expr}")
            case "cast", [a]:
                return f"{a}.astype('{dtype_of(expr.type)}')"
            case _ if op.isalpha() or op in CALLS:
                return f"{CALLS.get(op, f'te.{op}')}({', '.join(operands)})"
            case "/", [a, b] if not expr.type.startswith("f"):
                return f"({a} // {b})"
            case _, [a]:
                return f"({op}{a})"
        return f"({operands[0]} {op} {operands[1]})"

    def define(self, buffer: str, axes: list[str], value: str, dtype: str) -> str:
        name = f"t{len(self.lines)}"
        variables = ", ".join(f"v_{axis}" for axis in axes)
        formula = f"lambda {variables}: {value}.astype('{dtype}')"
        self.lines.append(f"{name} = te.compute({self.shapes[buffer]}, {formula}, '{name}')")
        return name

    def store(self, store: tree.Store, guards: list[Expr]) -> None:
        buffer, loops = store.buffer, {loop.var: loop for loop in self.loops}
        own = [index.symbol if index.op == "variable" else "" for index in store.indices]
        axes = self.outer.get(buffer, []) + own
        extents = [(fixed(loops[it].lo), fixed(loops[it].hi)) if it in loops else None for it in axes]
        others = [loop for loop in self.loops if loop.var not in axes]
        if len(set(axes)) < len(axes) or extents != [(0, dim) for dim in self.shapes[buffer]]:
            refuse(f"{store.label} does not write each cell of {buffer}")
        if (others and store.op not in REDUCERS) or (guards and not (others and store.op in "+-")):
            refuse(f"{store.label} is neither a definition nor a reduction")
        old = self.load(buffer, [f"v_{axis}" for axis in own]) if store.op else ""
        self.unfinished[buffer] = others
        value, op = self.expr(store.value, {}), store.op
        if others:
            for loop in others:
                self.lines.append(
                    f"v_{loop.var} = te.reduce_axis(({fixed(loop.lo)}, {fixed(loop.hi)}), '{loop.var}')"
                )
            dtype, (reducer, identity) = dtype_of(store.value.type), REDUCERS[op]
            for guard in guards:
                value = f"te.if_then_else({self.expr(guard, {})}, {value}, tirx.const(0, '{dtype}'))"
            reduced = f"te.{reducer}({value}, axis=[{', '.join(f'v_{loop.var}' for loop in others)}])"
            total = self.define(buffer, axes, reduced, dtype)
            if op != "-" and self.constants.pop(buffer, None) == identity and dtype == self.dtypes[buffer]:
                self.latest[buffer] = total
                return
            value = f"{total}({', '.join(f'v_{axis}' for axis in axes)})"
        self.constants.pop(buffer, None)
        if op:
            op = "//" if op == "/" and not store.value.type.startswith("f") else op
            value = f"{CALLS[op]}({old}, {value})" if op in CALLS else f"({old} {op} {value})"
        elif store.value.number is not None:
            self.constants[buffer] = store.value.number
        self.latest[buffer] = self.define(buffer, axes, value, self.dtypes[buffer])

    def block(self, statements: Iterable[tree.Statement], guards: list[Expr]) -> None:
        for it in statements:
            match it:
                case tree.Loop():
                    self.loops.append(it)
                    self.block(it.body, guards)
                    self.loops.pop()
                case tree.If():
                    if it.else_body:
                        refuse(f"the branch on {it.condition} has two arms")
                    self.block(it.then_body, [*guards, it.condition])
                case tree.Let():
                    self.lets[it.name] = it.value
                case tree.Tmp():
                    self.outer[it.name] = [loop.var for loop in self.loops]
                    self.shapes[it.name] = [fixed(dim) for dim in [loop.hi for loop in self.loops] + it.dims]
                    self.dtypes[it.name] = DTYPES[it.type]
                case tree.Store():
                    self.store(it, guards)


def tensor_expressions(kernel: nestsmith.Kernel) -> str:
    """A module whose `tensors` are the arguments that are read, and then those that are written."""
    kernel = kernel.transform("specialize") if kernel.sizes else kernel
    translator = Translator(kernel)
    for it in kernel.arguments:
        if it.role != "out":
            translator.latest[it.name] = f"in_{it.name}"
            translator.lines.append(
                f"in_{it.name} = te.placeholder({list(it.shape)}, '{it.dtype}', '{it.name}')"
            )
    tensors = list(translator.latest.values())
    translator.block(tree.body(kernel), [])
    for it in kernel.arguments:
        if it.role != "in":
            tensors.append(translator.latest.get(it.name) or refuse(f"{it.name} is never written"))
    return "\n".join(["from tvm import te, tirx", *translator.lines, f"tensors = [{', '.join(tensors)}]\n"])
