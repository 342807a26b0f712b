"""Checking that two kernels are equivalent, and fuzzing the steps and the native back end."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

from nestsmith import _core
from nestsmith.errors import Error
from nestsmith.kernel import KernelLike, Path, as_kernel, checked_seed

DEFAULT_SECONDS = 10.0


@dataclass(frozen=True)
class CheckResult:
    """True unless the kernels differ."""

    verdict: str  # "proved", "tested" or "different"
    sizes: dict[str, int]  # at which the verdict was reached
    tested_inputs: int
    up_to_rounding: bool  # both are `relaxed`, and the verdict may rely on that
    detail: str = ""  # how they differ
    inputs: dict[str, NDArray[Any]] | None = field(default=None, repr=False)  # on which they do

    def __bool__(self) -> bool:
        return self.verdict != "different"


@dataclass(frozen=True)
class Finding:
    dir: str
    kind: str
    count: int
    culprit: str
    detail: str
    kernel: str
    steps: list[str]  # the last is the first bad one


class StepCount(NamedTuple):
    applied: int
    refused: int
    cases: int


@dataclass(frozen=True)
class FuzzReport:
    cases: int
    inconclusive: int
    proved: int
    seconds: float
    cpu_seconds: float
    digest: str
    steps: dict[str, StepCount] = field(repr=False)
    findings: list[Finding]


def check(first: KernelLike, second: KernelLike, *, seed: int = 1, other_sizes: int = 0) -> CheckResult:
    """Are the two equivalent, at the first one's sizes and at `other_sizes` drawn ones?"""
    return CheckResult(**_core.check(as_kernel(first), as_kernel(second), checked_seed(seed), other_sizes))


def fuzz(
    kernels: KernelLike | Iterable[KernelLike] = (),
    *,
    seed: int = 1,
    cases: int | None = None,
    time: float | None = None,
    jobs: int | None = None,
    max_steps: int = _core.DEFAULT_MAX_STEPS,
    out: Path = "findings",
    on_progress: Callable[[FuzzReport], object] = lambda report: None,
) -> FuzzReport:
    """Applies random steps to the kernels, or else to built-in and generated ones, and checks the results.

    It stops after `cases` cases or `time` seconds; with neither, after ten seconds. There is a worker process
    for each processor, unless `jobs` says otherwise. Findings are saved in `out` as they come, so Ctrl-C
    loses none.
    """
    for name, limit in {"cases": cases, "time": time, "jobs": jobs}.items():
        if limit is not None and not limit > 0:
            raise Error(f"{name} must be above 0, not {limit}")
    if max_steps < 0:
        raise Error(f"max_steps cannot be {max_steps}")
    if isinstance(kernels, _core.Kernel | str | os.PathLike):
        kernels = [kernels]
    fields = _core.fuzz(
        [as_kernel(kernel) for kernel in kernels],
        checked_seed(seed),
        cases,
        DEFAULT_SECONDS if cases is None and time is None else time,
        jobs,
        max_steps,
        os.fspath(out),
        lambda fields: on_progress(_report(fields)),
    )
    return _report(fields)


def replay(folder: Path) -> Finding | None:
    """How a saved finding fails now, or None if it no longer does."""
    fields = _core.replay(os.fspath(folder))
    return Finding(**fields) if fields else None


def _report(fields: dict[str, Any]) -> FuzzReport:
    fields["steps"] = {name: StepCount(*counts) for name, counts in fields["steps"].items()}
    fields["findings"] = [Finding(**finding) for finding in fields["findings"]]
    return FuzzReport(**fields)
