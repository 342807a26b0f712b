"""The state of an episode, its CSV form, and the result of validating it."""

from __future__ import annotations

import builtins
import json
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Self, TextIO

from nestsmith import _core
from nestsmith.errors import Error
from nestsmith.kernel import Path


@dataclass(eq=False, kw_only=True)
class CompilerEnvState:
    """Equality ignores the walltime, and compares rewards within 1e-5 where both states have one."""

    benchmark: str
    commandline: str
    walltime: float = 0
    reward: float | None = None

    def __post_init__(self) -> None:
        self.benchmark = str(self.benchmark)
        if not self.walltime >= 0:
            raise Error(f"a walltime cannot be {self.walltime}")

    @classmethod
    def from_core(cls, state: _core.State) -> Self:
        return cls(
            benchmark=state.benchmark,
            commandline=state.commandline,
            walltime=state.walltime,
            reward=state.reward,
        )

    def to_core(self) -> _core.State:
        return _core.State(self.benchmark, self.reward, self.walltime, self.commandline)

    @property
    def has_reward(self) -> bool:
        return self.reward is not None

    def dict(self) -> builtins.dict[str, Any]:
        return asdict(self)

    def json(self) -> str:
        return json.dumps(self.dict())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CompilerEnvState) and self.to_core() == other.to_core()


class _StateFile:
    """Closes its file at the end of a `with` block."""

    def __init__(self, f: TextIO) -> None:
        self.f = f

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.f.close()


class CompilerEnvStateWriter(_StateFile):
    def __init__(self, f: TextIO, header: bool = True) -> None:
        super().__init__(f)
        self.header = header

    def write_state(self, state: CompilerEnvState, flush: bool = False) -> None:
        self.f.write((_core.STATE_CSV_HEADER if self.header else "") + state.to_core().csv_row())
        self.header = False
        if flush:
            self.f.flush()


class CompilerEnvStateReader(_StateFile):
    """The header is optional, and may be in any case and order."""

    def __iter__(self) -> Iterator[CompilerEnvState]:
        states = _core.read_states(str(getattr(self.f, "name", "<csv>")), self.f.read())
        return map(CompilerEnvState.from_core, states)

    @classmethod
    def read_paths(cls, paths: Iterable[Path]) -> Iterator[CompilerEnvState]:
        """The path "-" is standard input."""
        for path in paths:
            if os.fspath(path) == "-":
                yield from cls(sys.stdin)
            else:
                with open(path, encoding="utf-8", newline="") as file:
                    yield from cls(file)


@dataclass(frozen=True)
class ValidationError:
    type: str  # what went wrong
    data: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class ValidationResult:
    state: CompilerEnvState
    walltime: float = field(compare=False)
    reward_validated: bool = False  # only a deterministic reward is
    benchmark_semantics_validated: bool = False
    actions_replay_failed: bool = False
    reward_validation_failed: bool = False
    benchmark_semantics_validation_failed: bool = False
    errors: list[ValidationError] = field(default_factory=list)

    @property
    def error_details(self) -> str:
        return ", ".join(error.type for error in self.errors)

    def okay(self) -> bool:
        return not (
            self.actions_replay_failed
            or self.reward_validation_failed
            or self.benchmark_semantics_validation_failed
        )
