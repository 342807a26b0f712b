"""The entries of Halide's autoschedulers."""

import ast
import json
import re
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path

import nestsmith

from .cases import HERE, Case, kernel_of
from .entries import Entry, NoEntry
from .formulas import TRANSCENDENTALS
from .store import Store, library_entry

SCHEDULERS = ("Adams2019", "Mullapudi2016", "Li2018")
JOB = HERE / "halide_job"

SHRINKING = "its stages feed each other in a cycle, over ranges that shrink at each turn"
INEXPRESSIBLE = dict.fromkeys(("cholesky", "gram_schmidt", "lu"), SHRINKING)

RUNTIME = "import halide as hl; hl.compile_standalone_runtime('runtime.o', hl.Target('host'))"


def code_of(module: str, kernel: str) -> str:
    """Without comments, layout and other kernels, so that a change to those compiles nothing again."""

    def is_needed(node: ast.stmt) -> bool:
        if isinstance(node, ast.FunctionDef) and node.args.args and node.args.args[0].arg == "host":
            return node.name == kernel
        return not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))

    return "\n".join(map(ast.unparse, filter(is_needed, ast.parse((JOB / f"{module}.py").read_text()).body)))


def written_module(case: Case) -> str | None:
    """The module that has a pipeline for this built-in kernel."""
    modules = ("pipelines", "stepped") if case.is_builtin else ()
    return next((it for it in modules if f"def {case.name}(host" in code_of(it, case.name)), None)


def unscheduled(kernel: nestsmith.Kernel) -> str:
    """`--emit halide`, with a build() that returns its inputs and outputs by their arguments' positions."""
    try:
        text = (kernel.transform("specialize") if kernel.sizes else kernel).emit("halide")
    except nestsmith.Error as error:
        raise NoEntry("inexpressible", str(error)) from error
    definitions, rest = text.split("    target = jit_target()\n")
    definitions = re.sub(r"^    (\w+\.compute_root\(\)|fix_shape\(.*)\n", "", definitions, flags=re.MULTILINE)
    # It computes these in 64 bits, to match the interpreter.
    definitions = re.sub(rf"(hl\.f32\(hl\.({'|'.join(TRANSCENDENTALS)})\()hl\.f64\(", r"\1(", definitions)
    images = re.findall(r"(\w+)\.set\(as_buffer\(inputs\[(\d+)\]", rest)
    funcs = re.findall(r"hl\.Pipeline\(\[(.*)\]\)", rest)[0].split(", ")
    outputs = zip(funcs, re.findall(r"as_buffer\(arrays\[(\d+)\]", rest), strict=True)
    tables = (", ".join(f"{position}: {name}" for name, position in pairs) for pairs in (images, outputs))
    return definitions + "    return " + ", ".join(f"{{{table}}}" for table in tables) + "\n"


def scheduled(case: Case, scheduler: str, threads: int, store: Store) -> Path:
    if case.is_builtin and case.name in INEXPRESSIBLE:
        raise NoEntry("inexpressible", INEXPRESSIBLE[case.name])
    kernel, module = kernel_of(case), written_module(case)
    modules = ["__main__", "host", *([module] if module else [])]
    files = {f"job/{name}.py": code_of(name, case.name) for name in modules}
    if not module:
        files["emitted.py"] = unscheduled(kernel)
    runtime = store.built({}, [[sys.executable, "-c", RUNTIME]], version("halide"))
    job = {
        "kernel": case.name,
        "module": module,
        "sizes": kernel.sizes,
        "arguments": kernel.arguments,
        "relaxed": kernel.is_relaxed,
        "scheduler": scheduler,
        "threads": threads,
        "runtime": f"{runtime.parent.name}/runtime.o",
    }
    files["job.json"] = json.dumps(job)
    return store.built(files, [[sys.executable, "-B", "-m", "job"]], version("halide"))


def halide_entries(case: Case, threads: int, store: Store) -> list[Entry]:
    return [library_entry("halide", it, partial(scheduled, case, it, threads, store)) for it in SCHEDULERS]
