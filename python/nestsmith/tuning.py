"""Searching for steps that make a kernel fast."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nestsmith import _core
from nestsmith._core import Kernel
from nestsmith.kernel import KernelLike, as_kernel, checked_seed, list_kernels


@dataclass(frozen=True)
class TuneProgress:
    elapsed: float
    trials: int
    seconds: float  # of the best so far
    baseline_seconds: float


@dataclass(frozen=True)
class TuneResult:
    kernel: Kernel  # after the steps
    steps: str  # a script, which is empty if nothing beat the kernel as it came
    seconds: float
    baseline_seconds: float
    trials: int
    relaxed_seconds: float | None  # what it would take if it were relaxed, where that is clearly less
    interrupted: bool  # by Ctrl-C


def at_sizes_worth_timing(kernel: KernelLike) -> Kernel:
    real_sizes = {info.name: info.real_sizes for info in list_kernels()}
    loaded = as_kernel(kernel)
    is_builtin = isinstance(kernel, str) and kernel in real_sizes and not Path(kernel).is_file()
    return loaded.with_sizes(**real_sizes[str(kernel)]) if is_builtin else loaded


def tune(
    kernel: KernelLike,
    *,
    time: float = 10,
    threads: int = 1,
    seed: int = 1,
    trials: int | None = None,
    on_progress: Callable[[TuneProgress], object] | None = None,
) -> TuneResult:
    """Searches for `time` seconds, or until it has measured `trials` schedules, or until Ctrl-C.

    The result holds for the kernel's current sizes. The name of a built-in kernel stands for its real sizes.
    """

    def report(elapsed: float, count: int, seconds: float, baseline_seconds: float) -> None:
        if on_progress is not None:
            on_progress(TuneProgress(elapsed, count, seconds, baseline_seconds))

    return TuneResult(
        **_core.tune(at_sizes_worth_timing(kernel), time, threads, checked_seed(seed), trials, report)
    )
