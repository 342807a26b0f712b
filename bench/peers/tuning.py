"""Our own entry: steps from the tuner, or from a folder."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .cases import BenchmarkError, Case
from .entries import OURS, Entry


def script_name(case: Case, threads: int) -> str:
    return f"{case.label}.t{threads}.steps"


@dataclass(frozen=True)
class Tuner:
    program: Path
    time: str
    scripts: Path  # where the steps that it finds are saved

    def entry(self, case: Case, threads: int) -> Entry:
        if not self.program.is_file():
            raise BenchmarkError(f"there is no program {self.program}; `make build` makes it")
        options = ["--time", self.time, "--threads", str(threads), "--json"]
        done = subprocess.run(
            [self.program.resolve(), "tune", *case.command_line(), *options], capture_output=True, text=True
        )
        if done.returncode != 0:
            return Entry(
                OURS, status="failed", detail=f"exit code {done.returncode}: {done.stderr.strip()[-400:]}"
            )
        found = json.loads(done.stdout)
        self.scripts.mkdir(parents=True, exist_ok=True)
        (self.scripts / script_name(case, threads)).write_text(found["steps"])
        detail = f"tuned for {self.time}: {found['trials']} trials, {found['seconds']:.3g} s by its own clock"
        return Entry(OURS, steps=found["steps"], detail=detail)


@dataclass(frozen=True)
class StoredScripts:
    folder: Path

    def entry(self, case: Case, threads: int) -> Entry:
        names = [script_name(case, threads), f"{case.name}.steps"]
        for name in names:
            if (self.folder / name).is_file():
                return Entry(OURS, steps=(self.folder / name).read_text("utf-8-sig"), detail=f"from {name}")
        return Entry(OURS, status="failed", detail=f"there is no {' or '.join(names)}")
