"""A kernel as a textbook would write it in C: arrays, `restrict`, constant sizes, and no checks."""

import math
from collections.abc import Iterable

import nestsmith
from nestsmith import tree
from nestsmith.expr import Expr

from .formulas import ANY, CELL_RANGES, NATURAL, TRANSCENDENTALS, TYPE_NAMES, Range, functions_of, range_of

C_TYPES = {"f32": "float", "f64": "double", "i64": "long", "i32": "int", "bool": "_Bool"}
C_TYPES |= {"i16": "short", "u16": "unsigned short", "i8": "signed char", "u8": "unsigned char"}

# A larger `tmp` is static, so that no call pays for allocating it.
MOST_CELLS_ON_STACK = 16384

# The native back end keeps its tmps in huge pages, so the static arrays get them too.
HUGE_PAGES = """#include <sys/mman.h>
extern char __bss_start[] __attribute__((visibility("hidden"))), _end[] __attribute__((visibility("hidden")));
__attribute__((constructor)) static void use_huge_pages(void) {
  char *start = (char *)((unsigned long)__bss_start & -4096ul);
  madvise(start, _end - start, MADV_HUGEPAGE);
}
"""

HELPERS = {
    "min": "a < b ? a : b",
    "max": "a > b ? a : b",
    "/": "a / b - (a % b != 0 && (a < 0) != (b < 0))",
    "%": "a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0)",
}


def identifier(name: str) -> str:
    """No keyword or library name ends so."""
    return name + "_"


def extents(dims: Iterable[int]) -> str:
    return "".join(f"[{dim}]" for dim in dims)


def constant(value: float, type: str) -> str:
    if not type.startswith("f"):
        return f"({int(value)}{'L' if type == 'i64' else ''})"
    suffix = "f" if type == "f32" else ""
    if math.isnan(value):
        return f'__builtin_nan{suffix}("")'
    if math.isinf(value):
        return f"({'-' if value < 0 else ''}__builtin_inf{suffix}())"
    return f"({float(value)!r}{suffix})"


class Writer:
    def __init__(self, kernel: nestsmith.Kernel) -> None:
        self.functions = functions_of(kernel)
        self.prototypes: dict[str, str] = {}
        self.definitions: list[str] = []
        self.known: dict[str, Range] = {}

    def define(self, name: str, result: str, parameters: dict[str, str]) -> str | None:
        """The head of a function that is not yet declared."""
        if name in self.prototypes:
            return None
        declared = ", ".join(f"{C_TYPES[type]} {it}" for it, type in parameters.items())
        head = f"static inline {C_TYPES[result]} {name}({declared})"
        self.prototypes[name] = head + ";"
        return head

    def helper(self, op: str, type: str, a: str, b: str) -> str:
        name = {"/": "floor_div", "%": "floor_mod"}.get(op, op) + "_" + type
        if head := self.define(name, type, {"a": type, "b": type}):
            self.definitions.append(f"{head} {{ return {HELPERS[op]}; }}")
        return f"{name}({a}, {b})"

    def function(self, call: Expr) -> str:
        """A copy for each pattern of arguments that cannot be negative, so that `%` can stay plain."""
        function = self.functions[call.symbol]
        ranges = [NATURAL if range_of(it, self.known)[0] >= 0 else ANY for it in call.operands]
        name = identifier(call.symbol) + "".join("u" if it == NATURAL else "s" for it in ranges)
        parameters = {identifier(it): type for it, type in function.parameters.items()}
        if head := self.define(name, function.result, parameters):
            outer, self.known = self.known, dict(zip(function.parameters, ranges, strict=True))
            self.definitions.append(f"{head} {{ return {self.expr(function.body)}; }}")
            self.known = outer
        return name

    def library(self, op: str, type: str, arity: int) -> str:
        name = {"abs": "fabs"}.get(op, op) + ("f" if type == "f32" else "")
        if op not in TRANSCENDENTALS:
            return "__builtin_" + name
        # This is how glibc's headers offer vector functions to GCC, which they do only under -ffast-math.
        parameters = ", ".join([C_TYPES[type]] * arity)
        self.prototypes[name] = (
            f'__attribute__((const, simd("notinbranch"))) {C_TYPES[type]} {name}({parameters});'
        )
        return name

    def division(self, op: str, dividend: Expr, divisor: Expr) -> str:
        """The language rounds down, and C towards zero."""
        a, b = self.expr(dividend), self.expr(divisor)
        least, least_divisor = range_of(dividend, self.known)[0], range_of(divisor, self.known)[0]
        if least >= 0 and least_divisor >= 0:
            return f"({a} {op} {b})"
        if op == "%" and divisor.number is not None and least >= -divisor.number:
            return f"(({a} + {b}) % {b})"
        return self.helper(op, dividend.type, a, b)

    def cell(self, buffer: str, indices: list[Expr]) -> str:
        return identifier(buffer) + "".join(f"[{self.expr(index)}]" for index in indices)

    def expr(self, expr: Expr) -> str:
        op, type, is_float = expr.op, expr.type, expr.type.startswith("f")
        if expr.number is not None:
            return constant(expr.number, type)
        if op in ("variable", "load"):
            return self.cell(expr.symbol, expr.operands)
        if op == "sum":
            terms, offset = expr.terms()
            products = [self.expr(it) if by == 1 else f"{by} * {self.expr(it)}" for by, it in terms]
            return f"({' + '.join(products + ([str(offset)] if offset else []))})".replace("+ -", "- ")
        if op in ("/", "%") and not is_float:
            return self.division(op, *expr.operands)
        operands = [self.expr(operand) for operand in expr.operands]
        match op, operands:
            case "call", _:
                return f"{self.function(expr)}({', '.join(operands)})"
            case "cast", [a]:
                return f"(({C_TYPES[type]}){a})"
            case "min" | "max", [a, b]:
                return self.helper(op, type, a, b)
            case "abs", [a] if not is_float:
                return f"__builtin_{'labs' if type == 'i64' else 'abs'}({a})"
            case ">>>", [a, b]:
                return f"(({C_TYPES[type]})((unsigned {C_TYPES[type]}){a} >> {b}))"
            case "?:", [condition, a, b]:
                return f"({condition} ? {a} : {b})"
            case _ if op.isalpha():
                return f"{self.library(op, type, len(operands))}({', '.join(operands)})"
            case _, [a]:
                return f"({op}{a})"
        return f"({operands[0]} {op} {operands[1]})"

    def store(self, store: tree.Store) -> str:
        cell, value, type = self.cell(store.buffer, store.indices), self.expr(store.value), store.value.type
        if store.op in ("min", "max"):
            return f"{cell} = {self.helper(store.op, type, value, cell)};"
        if store.op == "/" and not type.startswith("f"):
            return f"{cell} = {self.helper('/', type, cell, value)};"
        return f"{cell} {store.op}= {value};"

    def block(self, statements: Iterable[tree.Statement]) -> list[str]:
        return ["  " + line for statement in statements for line in self.statement(statement)]

    def statement(self, it: tree.Statement) -> list[str]:
        match it:
            case tree.Loop():
                self.known[it.var] = range_of(it.lo, self.known)[0], range_of(it.hi, self.known)[1] - 1
                i = identifier(it.var)
                head = f"for (long {i} = {self.expr(it.lo)}; {i} < {self.expr(it.hi)}; {i}++) {{"
                return [head, *self.block(it.body), "}"]
            case tree.If():
                otherwise = ["} else {", *self.block(it.else_body)] if it.else_body else []
                return [f"if ({self.expr(it.condition)}) {{", *self.block(it.then_body), *otherwise, "}"]
            case tree.Let():
                self.known[it.name] = range_of(it.value, self.known)
                return [f"const {C_TYPES[it.value.type]} {identifier(it.name)} = {self.expr(it.value)};"]
            case tree.Tmp():
                self.known[it.name] = CELL_RANGES.get(it.type, ANY)
                dims = [int(range_of(dim, {})[0]) for dim in it.dims]
                storage = "static " if math.prod(dims) > MOST_CELLS_ON_STACK else ""
                aligned = "_Alignas(64) " if dims else ""
                return [f"{storage}{aligned}{C_TYPES[it.type]} {identifier(it.name)}{extents(dims)};"]
            case tree.Store():
                return [self.store(it)]


def textbook_c(kernel: nestsmith.Kernel) -> str:
    """The kernel, and `int run(void **arguments)`, which calls it."""
    kernel = kernel.transform("specialize") if kernel.sizes else kernel
    writer = Writer(kernel)
    parameters, passed, before, after = [], [], [], []
    for position, argument in enumerate(kernel.arguments):
        type, name = C_TYPES[TYPE_NAMES[argument.dtype]], identifier(argument.name)
        writer.known[argument.name] = CELL_RANGES.get(TYPE_NAMES[argument.dtype], ANY)
        pointer = f"arguments[{position}]"
        if argument.shape:
            qualifier = "const " if argument.role == "in" else ""
            parameters.append(f"{qualifier}{type} (*restrict {name}){extents(argument.shape[1:])}")
            passed.append(pointer)
        elif argument.role == "in":
            parameters.append(f"{type} {name}")
            passed.append(f"*({type} *){pointer}")
        else:
            parameters.append(f"{type} *restrict {name}cell")
            passed.append(pointer)
            before.append(f"  {type} {name} = *{name}cell;")
            after.append(f"  *{name}cell = {name};")
    body = writer.block(tree.body(kernel))
    return "\n".join(
        [
            *writer.prototypes.values(),
            *writer.definitions,
            f"__attribute__((noinline)) static void kernel({', '.join(parameters)}) {{",
            *before,
            *body,
            *after,
            "}",
            f"int run(void **arguments) {{ kernel({', '.join(passed)}); return 0; }}",
            HUGE_PAGES,
        ]
    )
