"""What a policy sees, and the Gymnasium environment in which it learns."""

from __future__ import annotations

import math
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from nestsmith.agents.arenas import Arena, Episode, after_o3
from nestsmith.agents.practice import practice_kernel
from nestsmith.datasets import Benchmark, as_benchmark

CHARGE_PER_STEP = 0.01


def observe(episode: Episode, mask: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Counts from the code, then the mask and the share of steps taken. No cost is among them."""
    if episode.arena.orders_passes:
        counts = episode.env.observation["Autophase"]
        applied = np.bincount(episode.actions, minlength=episode.stop)
        code = [np.log1p(counts) / 3, counts > 0, applied]
    else:
        code = [np.log1p(episode.env.observation["LoopFeatures"]).ravel()]
    return np.concatenate([*code, mask, [len(episode.actions) / episode.arena.max_steps]], dtype=np.float32)


class _GainOverO3:
    """Pays at the end, by comparison with O3. What a kernel has to gain then adds no noise to the returns."""

    def __init__(self, start: Episode) -> None:
        self._o3_cost = after_o3(start.env.benchmark).cost()
        # A grade is a share of the logarithm of the best speed-up, and O3's is near that.
        self._scale = max(math.log(start.cost() / self._o3_cost), 1.0)

    def __call__(self, episode: Episode) -> float:
        return min(math.log(self._o3_cost / episode.cost()) / self._scale, 0.5) if episode.done else 0.0


class _GainOfEachStep:
    """Pays at once, since few of a schedule's many moves matter."""

    def __init__(self, start: Episode) -> None:
        self._cost = start.cost()

    def __call__(self, episode: Episode) -> float:
        before, self._cost = self._cost, episode.cost()
        return math.log(before / self._cost)


class TrainingEnv(gymnasium.Env[NDArray[np.float32], np.int64]):
    """Rewards the logarithm of the modelled speed-up, less a charge for each step."""

    def __init__(self, arena: Arena, hold_out: bool = False) -> None:
        self._arena = arena
        self._kernels = [as_benchmark(uri) for uri in arena.training_kernels(hold_out)]
        self._begin(self._kernels[0])
        self.action_space = gymnasium.spaces.Discrete(self._episode.stop + 1)
        self.observation_space = gymnasium.spaces.Box(0, 8, self._observe().shape)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        super().reset(seed=seed)
        if self.np_random.random() < 1 - self._arena.practice_share:
            self._begin(self._kernels[self.np_random.integers(len(self._kernels))])
        else:
            self._begin(Benchmark.from_kernel(practice_kernel(int(self.np_random.integers(2**63)))))
        return self._observe(), {}

    def step(self, action: np.int64) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        episode = self._episode
        episode.take(int(action))
        if episode.failed:
            return self._observation, -1.0, True, False, {}
        reward = self._gain(episode) - CHARGE_PER_STEP * (int(action) != episode.stop)
        return self._observation if episode.done else self._observe(), reward, episode.done, False, {}

    def action_masks(self) -> NDArray[np.bool_]:
        return self._mask

    def _begin(self, benchmark: Benchmark) -> None:
        self._episode = Episode(self._arena, benchmark)
        self._gain = (_GainOverO3 if self._arena.orders_passes else _GainOfEachStep)(self._episode)

    def _observe(self) -> NDArray[np.float32]:
        self._mask = self._episode.mask()
        self._observation = observe(self._episode, self._mask)
        return self._observation
