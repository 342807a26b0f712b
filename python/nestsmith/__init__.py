"""A loop-nest IR with checked transforms, a fuzzer, and learning environments on measured run time."""

from nestsmith._core import CompiledKernel, Kernel, __version__
from nestsmith.builder import Builder
from nestsmith.errors import Error, Fault, Refused
from nestsmith.fuzzing import CheckResult, Finding, FuzzReport, check, fuzz, replay
from nestsmith.kernel import compile, generate, list_kernels, list_steps, load, parse, random_steps, transform

__all__ = [
    "Builder",
    "CheckResult",
    "CompiledKernel",
    "Error",
    "Fault",
    "Finding",
    "FuzzReport",
    "Kernel",
    "Refused",
    "__version__",
    "check",
    "compile",
    "fuzz",
    "generate",
    "list_kernels",
    "list_steps",
    "load",
    "parse",
    "random_steps",
    "replay",
    "transform",
]
