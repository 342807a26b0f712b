"""A loop-nest IR with checked transforms, a fuzzer, and learning environments on measured run time."""

from nestsmith import errors, expr, spaces, tasks, tree
from nestsmith._core import CompiledKernel, Kernel, __version__
from nestsmith.builder import Builder
from nestsmith.compiler_env import O3_ACTIONS, OZ_ACTIONS, CompilerEnv, make
from nestsmith.datasets import Benchmark, Dataset
from nestsmith.errors import Error, Fault, Refused, ServiceError, SessionNotFound
from nestsmith.fuzzing import CheckResult, Finding, FuzzReport, check, fuzz, reduce, replay
from nestsmith.gym import register_environments
from nestsmith.kernel import (
    compile,
    generate,
    import_c,
    list_features,
    list_kernels,
    list_steps,
    load,
    parse,
    random_steps,
    transform,
)
from nestsmith.state import (
    CompilerEnvState,
    CompilerEnvStateReader,
    CompilerEnvStateWriter,
    ValidationError,
    ValidationResult,
)
from nestsmith.steps import Step, loop_step, step
from nestsmith.tasks import TaskEnv, grade
from nestsmith.tuning import TuneProgress, TuneResult, tune

__all__ = [
    "O3_ACTIONS",
    "OZ_ACTIONS",
    "Benchmark",
    "Builder",
    "CheckResult",
    "CompiledKernel",
    "CompilerEnv",
    "CompilerEnvState",
    "CompilerEnvStateReader",
    "CompilerEnvStateWriter",
    "Dataset",
    "Error",
    "Fault",
    "Finding",
    "FuzzReport",
    "Kernel",
    "Refused",
    "ServiceError",
    "SessionNotFound",
    "Step",
    "TaskEnv",
    "TuneProgress",
    "TuneResult",
    "ValidationError",
    "ValidationResult",
    "__version__",
    "check",
    "compile",
    "errors",
    "expr",
    "fuzz",
    "generate",
    "grade",
    "import_c",
    "list_features",
    "list_kernels",
    "list_steps",
    "load",
    "loop_step",
    "make",
    "parse",
    "random_steps",
    "reduce",
    "replay",
    "spaces",
    "step",
    "tasks",
    "transform",
    "tree",
    "tune",
]

register_environments()
