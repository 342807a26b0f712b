"""The entry of TVM's MetaSchedule."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from .cases import HERE, BenchmarkError, Case, has_floats, kernel_of
from .entries import Entry, NoEntry
from .store import Store, library_entry
from .tensor_expressions import tensor_expressions

CPU_SECONDS_FOR_A_TRIAL = 5


def tuned(case: Case, threads: int, trials: int, store: Store) -> Path:
    kernel = kernel_of(case)
    files = {"tensors.py": tensor_expressions(kernel), "job.py": (HERE / "tvm_job.py").read_text()}
    if has_floats(kernel) and not kernel.is_relaxed:
        raise NoEntry("inexpressible", "TVM always contracts floats, so it runs only under --relaxed")
    for package in ("tvm", "xgboost", "psutil"):
        if find_spec(package) is None:
            raise BenchmarkError(f"MetaSchedule needs the package {package}; `make peers` installs it")
    store = replace(store, cpu_limit=store.cpu_limit + CPU_SECONDS_FOR_A_TRIAL * trials)
    return store.built(files, [[sys.executable, "job.py", str(trials), str(threads)]], version("apache-tvm"))


def tvm_entry(case: Case, threads: int, trials: int, store: Store) -> Entry:
    return library_entry("tvm", f"{trials} trials", partial(tuned, case, threads, trials, store))


def tvm_call(library: Path, arrays: Sequence[NDArray[Any]]) -> Callable[[], object]:
    import tvm  # it takes a second, which only its own cases should pay

    return partial(tvm.runtime.load_module(str(library))["main"], *map(tvm.runtime.from_dlpack, arrays))
