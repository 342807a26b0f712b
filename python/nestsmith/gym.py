"""The Gymnasium environments nestsmith/PassOrder-v0 and nestsmith/Schedule-v0."""

from __future__ import annotations

import os
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.envs.registration import WrapperSpec
from numpy.typing import NDArray

from nestsmith.compiler_env import ACTION_SPACE_OF_ID, DEFAULT_BENCHMARK, DEFAULT_REWARD, CompilerEnv
from nestsmith.datasets import Benchmark, BenchmarkLike, Dataset, Datasets, as_benchmark
from nestsmith.errors import Error

MAX_EPISODE_STEPS = {"PassOrder": 45, "Schedule": 12}
DEFAULT_OBSERVATIONS = {"PassOrder": "Autophase", "Schedule": "LoopFeatures"}


class KernelEnv(gymnasium.Env[Any, np.int64]):
    """`benchmark` is one kernel, or else a dataset or a folder from which each episode draws one."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        action_space: str,
        *,
        benchmark: BenchmarkLike | Dataset | None = None,
        observation_space: str | None = None,
        reward_space: str = DEFAULT_REWARD,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        if render_mode not in (None, "ansi"):
            raise Error(f"there is no render mode {render_mode!r}, only ansi")
        if not reward_space:
            raise Error("a Gymnasium environment needs a reward space")
        self.render_mode = render_mode
        self._source = _benchmark_or_dataset(DEFAULT_BENCHMARK if benchmark is None else benchmark)
        # For all else that CompilerGym's API offers: forks, states and other spaces.
        self.compiler_env = CompilerEnv(
            benchmark=next(iter(self._source)) if isinstance(self._source, Dataset) else self._source,
            action_space=action_space,
            observation_space=observation_space or DEFAULT_OBSERVATIONS.get(action_space),
            reward_space=reward_space,
            **arguments,
        )
        self.action_space = self.compiler_env.action_space
        assert self.compiler_env.observation_space is not None
        self.observation_space = self.compiler_env.observation_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """The option "benchmark" holds for this episode and those after it."""
        source = self._source
        for name, value in (options or {}).items():
            if name != "benchmark":
                raise Error(f"there is no option {name!r}, only benchmark")
            source = _benchmark_or_dataset(value)
        super().reset(seed=seed)
        benchmark = source.random_benchmark(self.np_random) if isinstance(source, Dataset) else source
        observation = self.compiler_env.reset(benchmark)
        self._source = source
        return observation, {"benchmark": str(benchmark)}

    def step(self, action: SupportsIndex) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, done, info = self.compiler_env.step(action)
        return observation, reward, done, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are allowed now. Another has no effect, and info["refusal"] says why."""
        return self.compiler_env.action_masks()

    def render(self) -> Any:
        return self.compiler_env.ir if self.render_mode else None

    def close(self) -> None:
        self.compiler_env.close()


class ActionMasks(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Wrappers pass no methods on, so gymnasium.make() puts this one outside the others."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self._action_masks = env.get_wrapper_attr("action_masks")

    def action_masks(self) -> NDArray[np.bool_]:
        return self._action_masks()  # type: ignore[no-any-return]


def _benchmark_or_dataset(source: BenchmarkLike | Dataset) -> Benchmark | Dataset:
    if isinstance(source, Dataset):
        return source
    if isinstance(source, str) and source in Datasets():
        return Dataset.named(source)
    try:
        return as_benchmark(source)
    except Error:
        if isinstance(source, str | os.PathLike) and os.path.isdir(source):
            return Dataset.from_files(source)
        raise


def register_environments() -> None:
    for id, action_space in ACTION_SPACE_OF_ID.items():
        gymnasium.register(
            f"nestsmith/{id}",
            f"{__name__}:KernelEnv",
            nondeterministic=True,  # as the default reward is measured
            max_episode_steps=MAX_EPISODE_STEPS[action_space],
            additional_wrappers=(WrapperSpec("ActionMasks", f"{__name__}:ActionMasks", {}),),
            kwargs={"action_space": action_space},
        )
