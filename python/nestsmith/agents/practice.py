"""Random kernels to train on, written as naive numerical code is.

The fuzzer's kernels are tiny, and test legality. These run long enough for loops to matter, and hold the
waste that passes remove: calls, recursion, invariants, constants, branches, dead code and bad strides.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import TypeAlias

from nestsmith._core import Kernel
from nestsmith.kernel import parse

# Writes a value from the leaves that it is given.
_Habit: TypeAlias = Callable[[list[str]], str]


def practice_kernel(seed: int) -> Kernel:
    return parse(_Writer(seed).kernel())


class _Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.type = self.random.choices(["f32", "i32", "f64", "i64"], [6, 5, 1, 1])[0]
        self.is_float = self.type.startswith("f")
        self.functions: list[str] = []
        self.lets = 0
        # A kernel has few kinds of waste, so that the passes that pay differ from one to the next.
        self.habits = [
            habit
            for habit, chance in [
                (self.helper_call, 0.35),
                (self.recursive_call, 0.25),
                (self.invariant, 0.2),
                (self.constant, 0.2),
                (self.costly, 0.3),
                (self.select, 0.2),
                (self.repeat, 0.2),
            ]
            if self.chance(chance)
        ]
        self.unused_habits = list(self.habits)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def literal(self) -> str:
        return (
            f"{self.random.uniform(0.1, 3):.2f}"
            if self.is_float
            else str(self.random.choice([3, 4, 7, 10, 16, 31, 255]))
        )

    # Values. `leaves` are what varies here, and `depth` bounds the nesting.

    def join(self, left: str, right: str) -> str:
        operator = self.pick(*("++-**" if self.is_float else "++-**^&"))
        return f"min({left}, {right})" if self.chance(0.08) else f"({left} {operator} {right})"

    def plain(self, leaves: list[str], depth: int) -> str:
        if depth <= 0:
            return self.pick(*leaves)
        right = self.literal() if self.chance(0.35) else self.plain(leaves, depth - self.random.randint(1, 2))
        return self.join(self.plain(leaves, depth - 1), right)

    def value(self, leaves: list[str], depth: int) -> str:
        if self.unused_habits:
            return self.join(self.unused_habits.pop()(leaves), self.value(leaves, depth - 1))
        if self.habits and self.chance(0.25):
            return self.random.choice(self.habits)(leaves)
        return self.plain(leaves, depth)

    def costly(self, leaves: list[str]) -> str:
        operand = self.plain(leaves, self.random.randint(0, 1))
        if self.is_float:
            forms = "exp({})", "sqrt(abs({}))", "log(abs({}) + 1.0)", "(1.0 / (2.0 + abs({})))", "({} / 4.0)"
            return self.pick(*forms).format(operand)
        return f"({operand} {self.pick('/', '%', '/', '%', '>>')} {self.literal()})"

    def invariant(self, leaves: list[str]) -> str:
        return self.costly(["p"])

    def constant(self, leaves: list[str]) -> str:
        return self.costly([f"{self.type}(k)" if any("k" in leaf for leaf in leaves) else "scale"])

    def select(self, leaves: list[str]) -> str:
        return f"({self.test(leaves)} ? {self.plain(leaves, 1)} : {self.plain(leaves, 0)})"

    def repeat(self, leaves: list[str]) -> str:
        shared = self.costly(leaves)
        return f"({shared} * {self.join(shared, self.pick(*leaves))})"

    def test(self, leaves: list[str]) -> str:
        rare = "0.9" if self.is_float else "90"
        return f"{leaves[0]} > {self.pick(rare, '0', self.pick(*leaves[1:], '0'))}"

    def define(self, parameters: str, body: Callable[[str], str]) -> str:
        name = f"f{len(self.functions)}"
        self.functions.append(f"fn {name}({parameters}) -> {self.type} = {body(name)}")
        return name

    def helper_call(self, leaves: list[str]) -> str:
        forms: list[_Habit] = [self.costly, self.select, lambda names: self.plain(names, 2)]
        body = self.random.choice(forms)(["a", "b"])
        parameters = f"a: {self.type}, b: {self.type}"
        name = self.define(parameters, lambda _: body)
        if self.chance(0.3):
            inner = name
            name = self.define(parameters, lambda _: self.join(f"{inner}(a, b)", self.plain(["a", "b"], 1)))
        first = self.pick(*leaves) if self.chance(0.8) else "p"
        return f"{name}({first}, {self.pick(*leaves, 'p', self.literal(), self.literal())})"

    def recursive_call(self, leaves: list[str]) -> str:
        step, down = self.plain(["a", "b"], 1), self.pick("n - 1", "n - 1", "n / 2")
        if self.chance(0.3):
            step = self.costly(["a", "b"])
        tail, linear = f"@({down}, {step}, b)", self.join("b", f"@({down}, a, b)")
        rest = self.pick(tail, tail, tail, linear, linear, "@(n / 2, a, b) + @(n / 3, b, a)")
        name = self.define(
            f"n: i32, a: {self.type}, b: {self.type}", lambda name: f"n <= 0 ? a : {rest}".replace("@", name)
        )
        # The whole call may be constant, invariant, or different each time.
        source = self.pick(self.literal(), "p", self.pick(*leaves), self.pick(*leaves))
        count = self.pick("5", "12", "20", f"8 + (i32({source}) & 15)")
        if "k" in source and self.chance(0.5):
            count, source = "i32(k)", self.literal()
        return f"{name}({count}, {source}, {self.pick(source, self.literal())})"

    # Statements

    def store(self, target: str, operator: str, leaves: list[str]) -> str:
        depth = self.random.randint(1, 3)
        before = ""
        if self.chance(0.25):
            self.lets += 1
            name = f"v{self.lets}"
            before = f"let {name} = {self.value(leaves, depth)}\n"
            leaves = [*leaves, name]
            value = self.join(name, self.plain(leaves, 1))
        else:
            value = self.value(leaves, depth)
        if self.chance(0.08):
            before += f"unread += {self.costly(leaves)}\n"
        store = f"{target} {operator} {value}"
        if self.chance(0.78):
            return before + store
        test = "scale < 0" if self.chance(0.1) else self.test(leaves)
        otherwise = f"else {{ {target} {operator} {self.plain(leaves, 1)} }}" if self.chance(0.7) else ""
        return f"{before}if {test} {{ {store} }} {otherwise}"

    def cell(self, target: str, leaves: list[str]) -> str:
        """Computes one cell, directly or by an inner loop."""
        if self.chance(0.65):
            return self.store(target, "=", leaves)
        trips = self.pick("3", "4", "5", "8", "12", "K", "K", "K")
        inner = [self.pick("W[k, j]", "W[j, k]", "W[0, k]", "A[i, j + k]"), self.pick("B[i, k]", *leaves)]
        total = self.pick(target, "total")
        update = self.store(total, *(("+=", inner) if self.chance(0.6) else ("=", [*inner, total, total])))
        loop = f"{total} = 0\nfor k in 0..{trips} {{\n{update}\n}}"
        return loop if total == target else f"tmp total: {self.type}\n{loop}\n{target} = total"

    def nest(self) -> str:
        leaves = self.random.sample(["A[i, j]", "B[i, j]", "A[i, j + 1]", "A[i + 1, j]", "B[0, j]"], 3)
        leaves = leaves[: self.random.randint(1, 3)]
        before = after = ""
        shape = self.random.choices(["map", "columns", "scan", "in place", "reduce"], [8, 2, 3, 3, 2])[0]
        if shape == "in place":
            neighbours = self.random.sample(["Y[i, j + 1]", "Y[i + 1, j]", "Y[i, j]"], 2)
            body = self.cell("Y[i + 1, j + 1]", [*leaves[:1], *neighbours, *neighbours])
        elif shape in ("scan", "reduce"):
            before = f"tmp state: {self.type}\nstate = 0"
            if shape == "scan":
                body = self.store("state", "=", [*leaves, "state", "state"]) + "\nY[i, j] = state"
            else:
                body, after = self.store("state", self.pick("+=", "+=", "max="), leaves), "Y[i, 0] = state"
        else:
            body = self.cell("Y[i, j]", leaves)
            if self.chance(0.2):
                body += "\n" + self.store("Z[i, j]", "=", leaves)
        if shape == "columns":
            return f"for j in 0..N {{ for i in 0..M {{\n{body}\n}} }}"
        row = f"{before}\nfor j in 0..N {{\n{body}\n}}\n{after}"
        return f"let i = 0\n{row}" if self.chance(0.4) else f"for i in 0..M {{\n{row}\n}}"

    def kernel(self) -> str:
        nest = self.nest()
        for name, start in ("unread", "0"), ("scale", self.literal()):
            if name in nest:
                nest = f"tmp {name}: {self.type}\n{name} = {start}\n{nest}"
        rows, columns = self.random.randint(16, 100), self.random.randint(24, 250)
        if "let i = 0" in nest:
            rows, columns, nest = 1, 16 * columns, nest.replace("let i = 0", "").replace("[i", "[0")
        memory = self.pick("i32", "u8", "u16") if self.type == "i32" else self.type
        shapes = {
            "in A": "M + 1, N + K + 12",
            "in B": "M, N + K + 12",
            "inout Y": "M + 1, N + 1",
            "out Z": "M, N",
        }
        shapes["in W"] = "N, K + 12" if "W[j" in nest else "K + 12, N + K + 12"
        arguments = [f"{name}: {memory}[{shape}]" for name, shape in shapes.items() if f"{name[-1]}[" in nest]
        relaxed = "relaxed" if self.is_float and self.chance(0.3) else ""
        head = f"kernel practice(M = {rows}, N = {columns}, K = {self.random.randint(16, 64)}) {relaxed} {{"
        return "\n".join([*self.functions, head, f"in p: {self.type}", *arguments, nest, "}"])
