"""Builds libraries once, and keeps them on disk. A timeout is kept too; another failure may be mended."""

import functools
import hashlib
import json
import resource
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .cases import BenchmarkError
from .entries import Entry, NoEntry

LIBRARY = "kernel.so"


@functools.cache
def processor() -> str:
    """Its name, and the features that -march=native goes by."""
    first = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    return "\n".join(line for line in first.splitlines() if line.startswith(("model", "cpu family", "flags")))


@functools.cache
def version_of(program: str) -> str:
    if shutil.which(program) is None:
        raise BenchmarkError(f"{program} is not installed; `make peers` installs it")
    return subprocess.check_output([program, "--version"], text=True).splitlines()[0]


@dataclass(frozen=True)
class Store:
    folder: Path
    cpu_limit: int  # in seconds, for each command; a busy machine does not shorten it

    def run(self, command: Sequence[str], folder: Path) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_CPU, (self.cpu_limit, self.cpu_limit + 5))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, preexec_fn=limit)
        if done.returncode == -signal.SIGXCPU or "CPU time limit exceeded" in done.stderr:
            raise NoEntry("timeout", f"not compiled in {self.cpu_limit} CPU-seconds")
        if done.returncode != 0:
            raise NoEntry("failed", f"exit code {done.returncode}: {done.stderr.strip()[-400:]}")

    def built(self, files: dict[str, str], commands: Sequence[Sequence[str]], versions: str) -> Path:
        """Runs the commands in a folder that holds the files, unless that was done before."""
        key = hashlib.sha256(json.dumps([files, commands, versions, processor()]).encode()).hexdigest()
        folder = self.folder.resolve() / key[:24]
        timeout = folder.with_suffix(f".timeout-{self.cpu_limit}")
        if folder.exists():
            return folder / LIBRARY
        if timeout.exists():
            raise NoEntry("timeout", timeout.read_text())
        self.folder.mkdir(parents=True, exist_ok=True)
        # The folder gets its name last, so that an interrupted build is never taken for a finished one.
        with tempfile.TemporaryDirectory(dir=self.folder, prefix="building-") as temporary:
            work = Path(temporary).resolve() / "work"
            for name, text in files.items():
                (work / name).parent.mkdir(parents=True, exist_ok=True)
                (work / name).write_text(text)
            work.mkdir(exist_ok=True)
            try:
                for command in commands:
                    self.run(command, work)
            except NoEntry as error:
                if error.status == "timeout":
                    timeout.write_text(error.detail)
                raise
            if not folder.exists():
                work.rename(folder)
        return folder / LIBRARY

    def compiled(self, source: str, compiler: str, flags: Sequence[str]) -> Path:
        command = [compiler, "-shared", "-fPIC", "kernel.c", "-o", LIBRARY, *flags]
        return self.built({"kernel.c": source}, [command], version_of(compiler))


def library_entry(peer: str, variant: str, build: Callable[[], Path]) -> Entry:
    try:
        return Entry(peer, variant, build())
    except NoEntry as error:
        return Entry(peer, variant, status=error.status, detail=error.detail)
