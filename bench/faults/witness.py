"""Shows that a fault can change a result, without the help of a campaign."""

import subprocess
import tempfile
from pathlib import Path

from catalog import Fault
from programs import CLEAN_PROGRAM, program_with

REFUSED = 3


def goes_wrong(program: Path, fault: Fault) -> bool:
    """Do the program's steps change the witness's meaning, or does its native code?"""
    with tempfile.TemporaryDirectory(prefix="nestsmith-witness-") as folder:

        def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
            return subprocess.run(words, cwd=folder, capture_output=True, text=True)

        Path(folder, "before.nest").write_text(fault.kernel)
        shown = run(program, "show", "before.nest", *(["-e", fault.steps] if fault.steps else []))
        if shown.returncode != 0:
            return shown.returncode != REFUSED
        Path(folder, "after.nest").write_text(shown.stdout)
        if run(CLEAN_PROGRAM, "check", "before.nest", "after.nest").returncode != 0:
            return True
        native_alone = ["--max-steps", "0", "--cases", "100", "--jobs", "1"]
        return run(program, "fuzz", "after.nest", *native_alone).returncode != 0


def witness_holds(fault: Fault) -> bool:
    return goes_wrong(program_with(fault), fault) and not goes_wrong(CLEAN_PROGRAM, fault)
