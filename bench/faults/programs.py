"""Builds one program for each fault, and leaves the source tree alone.

A patched copy of one file is compiled with the original's command. Its object goes first on the program's
link line, so the linker never takes the original from its library.
"""

import re
import shlex
import subprocess
from pathlib import Path

from catalog import ROOT, BenchmarkError, Fault

BUILD = ROOT / "build"
CLEAN_PROGRAM = BUILD / "nestsmith"


def program_with(fault: Fault) -> Path:
    return BUILD / "faults" / fault.name / "nestsmith"


def write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def compile_command(fault: Fault, commands: list[str], source: str, target: str) -> str:
    original = ROOT / fault.file
    for command in commands:
        words = shlex.split(command)
        if words[-1] == str(original):
            flags = words[: words.index("-MD")]
            own = ["-w", "-iquote", str(original.parent), "-MD", "-MF", f"{target}.d", "-o", target]
            return shlex.join([*flags, *own, "-c", source])
    raise BenchmarkError(f"{fault.name}: the build does not compile {fault.file} alone; is it a unity build?")


def link_command(command: str, first: str, target: str) -> str:
    command = re.sub(r" -o \S+", f" -s -o {target}", command)
    return re.sub(r" (?=\S+\.o )", f" {first} ", command, count=1)


def build_programs(faults: list[Fault], jobs: int) -> None:
    """Ninja does the work, so that only what is out of date is made again."""
    if not CLEAN_PROGRAM.exists():
        raise BenchmarkError(f"there is no {CLEAN_PROGRAM}; run `make program` first")
    ninja = ["ninja", "-C", str(BUILD)]
    commands = subprocess.check_output([*ninja, "-t", "commands", "nestsmith"], text=True).splitlines()
    rules = ["builddir = faults", "rule run", "  command = $line", "  description = $out"]
    for fault in faults:
        folder = f"faults/{fault.name}"
        source, patched, program = f"{folder}/patched.cpp", f"{folder}/patched.o", f"{folder}/nestsmith"
        write_if_changed(BUILD / source, fault.patched_source())
        rules += [
            f"build {patched}: run {source}",
            f"  line = {compile_command(fault, commands, source, patched).replace('$', '$$')}",
            f"  depfile = {patched}.d",
            f"build {program}: run {patched} nestsmith",
            f"  line = {link_command(commands[-1], patched, program).replace('$', '$$')}",
        ]
    write_if_changed(BUILD / "faults" / "build.ninja", "\n".join(rules) + "\n")
    # Progress goes to standard error, with the rest of the benchmark's.
    if subprocess.run([*ninja, "-f", "faults/build.ninja", "-j", str(jobs)], stdout=2).returncode != 0:
        raise BenchmarkError("a planted fault does not build")
