"""The three graded pass-ordering tasks."""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from dataclasses import InitVar, asdict, dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, SupportsIndex, TypeAlias

from nestsmith import _core
from nestsmith._core import Kernel
from nestsmith.kernel import checked_seed

# Measured seconds, or modelled cycles for exact replay.
Cost: TypeAlias = Literal["runtime", "modelled"]
Split: TypeAlias = Literal["train", "test"]

EASY, MEDIUM, HARD = 1, 2, 3
STOP = _core.STOP
# By pass_id; the last is "stop".
PASS_NAMES = tuple(_core.action_flags("PassOrder"))


@dataclass
class TaskObservation:
    episode: InitVar[_core.TaskEpisode]  # as it was then
    estimated_cost: float
    baseline_cost: float
    num_instructions: int
    num_loops: int
    num_branches: int
    num_functions: int
    loop_depth: int
    program_type: str
    kernel_name: str
    passes_applied: list[int]
    passes_available: list[int]
    step_count: int
    max_steps: int
    task_id: int
    task_description: str
    improvement_pct: float
    last_pass_name: str | None
    grader_score: float | None  # once it is done
    reward: float
    done: bool
    error: str | None  # why the episode ended early

    def __post_init__(self, episode: _core.TaskEpisode) -> None:
        self._episode = episode

    @cached_property
    def synergy_state(self) -> list[float]:
        """For each pass, the share of the modelled cost that it would remove if it were applied now."""
        return self._episode.synergy_state()

    def __getstate__(self) -> dict[str, Any]:
        return asdict(self) | {"synergy_state": self.synergy_state}


class TaskEnv:
    """One episode at a time. Bad input raises Error, and leaves the episode as it was."""

    def __init__(self, cost: Cost = "runtime") -> None:
        self._episode = _core.TaskEpisode(cost)

    def reset(
        self,
        task_id: int = HARD,
        *,
        seed: int | None = None,
        kernel: str | None = None,
        split: Split | None = None,
    ) -> TaskObservation:
        """Unless `kernel` names one, the seed draws one of the task's kernels, from the split if given."""
        seed = secrets.randbits(64) if seed is None else checked_seed(seed)
        return _observation(*self._episode.reset(task_id, seed, kernel, split))

    def step(self, pass_id: SupportsIndex, task_id: int | None = None) -> TaskObservation:
        """Takes a pass, or STOP. At the first step alone, `task_id` may move the episode to another task."""
        return _observation(*self._episode.step(pass_id, task_id))

    def grade(self) -> float:
        """The grade that the episode has, or would have if it stopped now."""
        return self._episode.grade()

    @property
    def kernel(self) -> Kernel:
        return self._episode.kernel()

    def fork(self) -> Self:
        fork = object.__new__(type(self))
        fork._episode = self._episode.fork()
        return fork

    def __deepcopy__(self, memo: object) -> Self:
        return self.fork()


def _observation(fields: dict[str, Any], episode: _core.TaskEpisode) -> TaskObservation:
    return TaskObservation(episode, **fields)


class TaskKernel(NamedTuple):
    name: str
    summary: str
    program_type: str
    split: str
    task_ids: list[int]


class Yardstick(NamedTuple):
    baseline_cost: float
    best_cost: float
    best_order: list[int]
    shortest_order: list[int]  # the shortest that earns the top grade


def list_task_kernels() -> list[TaskKernel]:
    return [TaskKernel(*row) for row in _core.task_kernels()]


def yardstick(kernel: str, cost: Cost = "runtime") -> Yardstick:
    """What search finds for that task kernel, which sets its grades."""
    return Yardstick(*_core.yardstick(kernel, cost))


def grade(kernel: str, actions: Iterable[SupportsIndex], cost: Cost = "runtime") -> float:
    """The grade of an episode on that task kernel, with those actions."""
    return _core.grade(kernel, actions, cost)
