"""Runs the default campaign on a program with a fault in it, and measures what it finds."""

import json
import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from catalog import BenchmarkError
from programs import CLEAN_PROGRAM

# A fault that fails every other case would otherwise spend its second run on reducing.
MOST_FAILING_CASES = 25


@dataclass(frozen=True)
class Rules:
    cpu_seconds: float
    follow_cases: int
    flags: list[str]


@dataclass
class Hunt:
    """One fault at one seed. Where nothing was found, the seconds and cases are those that were spent."""

    seed: int
    found: bool
    cpu_seconds: float
    cases: int
    # Of the first finding.
    kernel_lines: int = 0
    steps: int = 0
    reduce_seconds: float = 0
    groups: list[str] = field(default_factory=list)


def cpu_seconds_of(pid: int) -> float:
    """Of a process and its descendants, living or reaped."""
    with suppress(FileNotFoundError, ProcessLookupError):
        user_and_system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        own = sum(map(int, user_and_system)) / os.sysconf("SC_CLK_TCK")
        return own + sum(cpu_seconds_of(int(child)) for child in children)
    return 0


def check_that_the_planted_fault_is_to_blame(folder: str) -> None:
    clean = subprocess.run([CLEAN_PROGRAM, "replay", folder], capture_output=True, text=True)
    # It may also reject the kernel, if the planted fault let a wrong mark pass.
    if clean.returncode == 1:
        raise BenchmarkError(f"a finding fails with no fault planted; mend it first:\n{clean.stdout}")


def campaign(command: list[str], cpu_limit: float) -> dict[str, Any]:
    """The summary of a campaign, which is interrupted at the limit: `--time` would count waiting too."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        interrupted = False
        while True:
            with suppress(subprocess.TimeoutExpired):
                output, errors = process.communicate(timeout=0.2)
                break
            if not interrupted and cpu_seconds_of(process.pid) > cpu_limit:
                process.send_signal(signal.SIGINT)
                interrupted = True
    if process.returncode not in (0, 1) or not output:
        raise BenchmarkError(f"{' '.join(command)} ended with code {process.returncode}:\n{errors}")
    summary: dict[str, Any] = json.loads(output)
    for group in summary["findings"]:
        check_that_the_planted_fault_is_to_blame(group["dir"])
    return summary


def lines_in(path: Path) -> int:
    """Every line that is not blank or a comment: the header, declarations and closing braces too."""
    return sum(line.strip()[:1] not in ("", "#") for line in path.read_text().splitlines())


def hunt(program: Path, seed: int, rules: Rules) -> Hunt:
    command = [str(program), "fuzz", "--jobs", "1", "--seed", str(seed), "--json", *rules.flags]
    with tempfile.TemporaryDirectory(prefix="nestsmith-faults-") as out:
        limits = ["--max-findings", "1", "--cases", str(2**62)]
        summary = campaign([*command, *limits, "--out", f"{out}/first"], rules.cpu_seconds)
        first = min(summary["findings"], key=lambda group: group["first_case"], default=None)
        if first is None or first["first_cpu_seconds"] > rules.cpu_seconds:
            return Hunt(seed, False, summary["cpu_seconds"], summary["cases"])
        result = Hunt(
            seed,
            True,
            first["first_cpu_seconds"],
            first["first_case"] + 1,
            kernel_lines=lines_in(Path(first["dir"], "kernel.nest")),
            steps=lines_in(Path(first["dir"], "finding.steps")),
            reduce_seconds=sum(first["reduce_seconds"][:1]),
        )
        if rules.follow_cases > 0:
            cases = result.cases + rules.follow_cases
            limits = ["--max-findings", str(MOST_FAILING_CASES), "--cases", str(cases)]
            summary = campaign([*command, *limits, "--out", f"{out}/more"], float("inf"))
        result.groups = sorted(group["id"] for group in summary["findings"])
        return result
