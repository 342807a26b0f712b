"""What the Python tree does not show of a kernel: its functions' bodies, and the ranges of its integers."""

import math
import re
from dataclasses import dataclass

import nestsmith
from nestsmith import tree
from nestsmith.expr import Expr

# These are rounded differently by each library.
TRANSCENDENTALS = ("exp", "log", "pow", "sin", "cos", "tanh")
TYPE_NAMES = {"float32": "f32", "float64": "f64", "int64": "i64", "int32": "i32"}
TYPE_NAMES |= {"int16": "i16", "uint16": "u16", "int8": "i8", "uint8": "u8"}

Range = tuple[float, float]
ANY: Range = (-math.inf, math.inf)
NATURAL: Range = (0, math.inf)
CELL_RANGES: dict[str, Range] = {"u8": (0, 255), "u16": (0, 65535), "i8": (-128, 127), "i16": (-32768, 32767)}


@dataclass(frozen=True)
class Function:
    parameters: dict[str, str]  # with their types
    result: str
    body: Expr


def functions_of(kernel: nestsmith.Kernel) -> dict[str, Function]:
    """Each body is read as the last `let` of a kernel whose other `let`s are the parameters."""
    found = list(re.finditer(r"^fn (\w+)\((.*?)\) -> (\w+)[^=]* = (.*)$", str(kernel), re.MULTILINE))
    definitions = "\n".join(match[0] for match in found)
    functions = {}
    for name, declared, result, formula in (match.groups() for match in found):
        parameters = dict(re.findall(r"(\w+): (\w+)", declared))
        lets = [
            f"let {it} = {'0 < 1' if type == 'bool' else f'{type}(0)'}" for it, type in parameters.items()
        ]
        lets.append(f"let result_ = {formula if result == 'bool' else f'{result}({formula})'}")
        last = tree.body(nestsmith.parse(f"{definitions}\nkernel k() {{ {'; '.join(lets)} }}"))[-1]
        assert isinstance(last, tree.Let)
        functions[name] = Function(parameters, result, last.value)
    return functions


def calls_transcendentals(kernel: nestsmith.Kernel) -> bool:
    return re.search(rf"\b({'|'.join(TRANSCENDENTALS)})\(", str(kernel)) is not None


def range_of(expr: Expr, known: dict[str, Range]) -> Range:
    """Bounds on an integer, given those of variables and of buffers' cells, if nothing overflows."""
    if expr.number is not None:
        return expr.number, expr.number
    if expr.op in ("variable", "load"):
        return known.get(expr.symbol, ANY)
    if expr.op == "sum":
        terms, constant = expr.terms()
        scaled = [product((factor, factor), range_of(term, known)) for factor, term in terms]
        return constant + sum(low for low, _ in scaled), constant + sum(high for _, high in scaled)
    if expr.op == "cast" and expr.operands[0].type.startswith("f"):
        return ANY
    match expr.op, [range_of(operand, known) for operand in expr.operands]:
        case "cast", [a]:
            return a
        case "abs", [a]:
            return 0, max(-a[0], a[1])
        case "+", [a, b]:
            return a[0] + b[0], a[1] + b[1]
        case "-", [a, b]:
            return a[0] - b[1], a[1] - b[0]
        case "*", [a, b]:
            return product(a, b)
        case "min", [a, b]:
            return min(a[0], b[0]), min(a[1], b[1])
        case "max", [a, b]:
            return max(a[0], b[0]), max(a[1], b[1])
        case "?:", [_, a, b]:
            return min(a[0], b[0]), max(a[1], b[1])
        case "%" | "&", [_, b] if b[0] >= 0:
            return 0, b[1]
        case "/" | ">>", [a, b] if a[0] >= 0 and b[0] >= 0:
            return 0, a[1]
    return ANY


def product(a: Range, b: Range) -> Range:
    corners = [x * y if x and y else 0 for x in a for y in b]
    return min(corners), max(corners)
