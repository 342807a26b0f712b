"""A contestant, and what came of it."""

from dataclasses import dataclass
from pathlib import Path

COMPILERS = ("gcc", "clang", "polly")
EMITTED = ("emitted-gcc", "emitted-clang")
OURS = "nestsmith"
PEERS = (OURS, *COMPILERS, "halide", "openblas", "tvm", *EMITTED)


@dataclass
class Entry:
    """One way to run a case: a library with `int run(void **)`, or else steps for the native back end.

    A library is given a pointer to each argument, and then one to a copy of each argument's first value.
    """

    peer: str
    variant: str = ""
    library: Path | None = None
    steps: str = ""
    status: str = "ok"  # or "failed", "timeout", "wrong" or "inexpressible"
    detail: str = ""
    seconds: float | None = None

    @property
    def name(self) -> str:
        return f"{self.peer} {self.variant}".strip()

    @property
    def side(self) -> str:
        """Entries of one side compete for one place in the report."""
        return "compilers" if self.peer in COMPILERS else self.peer


class NoEntry(Exception):
    """Why a peer has nothing to run."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail
