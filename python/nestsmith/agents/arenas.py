"""The two problems that agents are set, and an episode under their rules."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nestsmith.compiler_env import O3_ACTIONS, CompilerEnv
from nestsmith.datasets import BenchmarkLike, Dataset
from nestsmith.errors import ServiceError
from nestsmith.gym import MAX_EPISODE_STEPS

CostSpace: TypeAlias = Literal["ModelledCost", "Runtime"]


@dataclass(frozen=True)
class Arena:
    name: str
    action_space: str
    max_steps: int
    evaluations: int  # what a search may spend on one kernel
    least_gain: float  # the share of the cost that a step must remove for a search to keep it
    training_steps: int
    practice_share: float  # of training episodes, those on a new random kernel
    training_sets: tuple[str, ...]
    test_sets: tuple[str, ...]
    validation_stride: int  # every so many kernels of the first training set can be held out

    @property
    def orders_passes(self) -> bool:
        return self.action_space == "PassOrder"

    def validation_kernels(self) -> list[str]:
        return kernels_of(self.training_sets[0])[:: self.validation_stride]

    def training_kernels(self, hold_out: bool) -> list[str]:
        held_out = self.validation_kernels() if hold_out else []
        return [uri for name in self.training_sets for uri in kernels_of(name) if uri not in held_out]


# The hard task's rules: ten steps, no pass twice, and a grade that falls with each needless pass.
PASSES = Arena(
    name="passes",
    action_space="PassOrder",
    max_steps=10,
    evaluations=250,
    least_gain=0.05,
    training_steps=100_000,
    practice_share=0.8,
    training_sets=("tasks-train-v0", "train-v0"),
    test_sets=("tasks-test-v0", "test-v0"),
    validation_stride=1,
)
SCHEDULE = Arena(
    name="schedule",
    action_space="Schedule",
    max_steps=MAX_EPISODE_STEPS["Schedule"],
    evaluations=1000,
    least_gain=0,
    training_steps=60_000,
    practice_share=0.4,
    training_sets=("train-v0", "tasks-train-v0"),
    test_sets=("test-v0",),
    validation_stride=3,
)
ARENAS = {arena.name: arena for arena in (PASSES, SCHEDULE)}


def kernels_of(dataset: str) -> list[str]:
    return list(Dataset.named(dataset).benchmark_uris())


class Episode:
    """It costs no state unless it is asked to, so what an agent spends can be counted."""

    def __init__(self, arena: Arena, benchmark: BenchmarkLike) -> None:
        self.arena = arena
        self.env = CompilerEnv(benchmark=benchmark, action_space=arena.action_space, reward_space=None)
        self.env.reset()
        self.stop = int(self.env.action_space.n) - 1
        self.actions: list[int] = []  # without stop
        self.done = False
        self.failed = False

    def mask(self) -> NDArray[np.bool_]:
        mask = np.array(self.env.action_masks())
        if self.arena.orders_passes:
            mask[self.actions] = False
        return mask

    def moves(self) -> list[int]:
        """The actions that are allowed now, other than stop."""
        return [] if self.done else np.flatnonzero(self.mask()[: self.stop]).tolist()

    def take(self, action: int) -> None:
        if action != self.stop:
            self.actions.append(action)
            *_, info = self.env.step(action)
            self.failed = "error_type" in info
        self.done = action == self.stop or self.failed or len(self.actions) == self.arena.max_steps

    def fork(self) -> Self:
        fork = copy.copy(self)
        fork.env, fork.actions = self.env.fork(), list(self.actions)
        return fork

    def cost(self, space: CostSpace = "ModelledCost") -> float:
        """Infinite for a state that has none."""
        try:
            return math.inf if self.failed else float(np.min(self.env.observation[space]))
        except ServiceError:
            return math.inf


def after_o3(benchmark: BenchmarkLike, skip_idle: bool = False) -> Episode:
    """An episode with room for all of O3. It may leave out the passes that would have no effect."""
    episode = Episode(replace(PASSES, max_steps=len(O3_ACTIONS)), benchmark)
    for action in O3_ACTIONS:
        if not episode.done and (not skip_idle or episode.mask()[action]):
            episode.take(action)
    return episode
