"""The planted faults: each folder of sets/ is a set, and each table of its TOML files is a fault."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SETS = Path(__file__).resolve().parent / "sets"


class BenchmarkError(Exception):
    """Ends the benchmark with a message."""


@dataclass(frozen=True)
class Fault:
    name: str
    set: str
    area: str
    models: str
    file: str
    find: str
    replace: str
    # A witness: a kernel, and the steps that make the fault show on it.
    kernel: str = ""
    steps: str = ""

    def patched_source(self) -> str:
        """The file with the fault in it. Spaces match loosely, so that a patch survives reformatting."""
        path = ROOT / self.file
        if path.suffix != ".cpp" or not path.is_file():
            raise BenchmarkError(f"{self.name}: {self.file} is not a .cpp file of the project")
        pattern = r"\s+".join(map(re.escape, self.find.split()))
        patched, count = re.subn(pattern, lambda _: self.replace, path.read_text())
        if count != 1:
            raise BenchmarkError(f"{self.name}: `find` matches {self.file} {count} times, not once")
        return patched


def faults_in(path: Path) -> list[Fault]:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return [Fault(name, path.parent.name, **fields) for name, fields in tables.items()]
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise BenchmarkError(f"{path}: {error}") from error


def load_faults(sets: Path = SETS) -> list[Fault]:
    faults = [fault for path in sorted(sets.glob("*/*.toml")) for fault in faults_in(path)]
    for name, count in Counter(fault.name for fault in faults).items():
        if count > 1:
            raise BenchmarkError(f"{count} faults are called {name}")
        if not re.fullmatch(r"[a-z0-9-]+", name):
            raise BenchmarkError(f"'{name}': a fault's name takes lower-case letters, digits and hyphens")
    return faults


def selected(faults: list[Fault], words: list[str]) -> list[Fault]:
    """Those whose name, area or set is among the words; all if there are none."""
    known = {word for fault in faults for word in (fault.name, fault.area, fault.set)}
    for word in words:
        if word not in known:
            raise BenchmarkError(f"no fault, area or set is called '{word}'; --list shows them")
    return [fault for fault in faults if not words or {fault.name, fault.area, fault.set} & set(words)]
