"""CompilerGym's API. The episode itself is in C++; this adds the views, and the spaces that users define."""

from __future__ import annotations

import enum
import pathlib
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn, Self, SupportsIndex, TypeAlias

import numpy as np
from gymnasium.spaces import Space
from numpy.typing import NDArray

from nestsmith import _core
from nestsmith._core import Kernel
from nestsmith.datasets import Benchmark, BenchmarkLike, Datasets, as_benchmark
from nestsmith.errors import Error, NotFound
from nestsmith.kernel import Path
from nestsmith.spaces import Commandline, CostReward, Reward
from nestsmith.state import CompilerEnvState, ValidationError, ValidationResult
from nestsmith.views import ObservationSpaceSpec, ObservationView, RewardView

# The observation, the reward, whether the episode is done, and `info`.
StepResult: TypeAlias = tuple[Any, Any, bool, dict[str, Any]]
ObservationSpaces: TypeAlias = Iterable[str | ObservationSpaceSpec] | None
RewardSpaces: TypeAlias = Iterable[str | Reward] | None

ACTION_SPACE_OF_ID = {"PassOrder-v0": "PassOrder", "Schedule-v0": "Schedule"}
DEFAULT_BENCHMARK = "matmul"
DEFAULT_REWARD = "Runtime"
# The fixed pipelines, as actions of PassOrder.
O3_ACTIONS, OZ_ACTIONS = map(tuple, _core.pipelines())


class OptionalArgumentValue(enum.Enum):
    UNCHANGED = enum.auto()


UNCHANGED = OptionalArgumentValue.UNCHANGED


@dataclass(frozen=True)
class _Settings:
    benchmark: Benchmark  # this and the next are those of the next episode
    action_space: str
    observation: ObservationSpaceSpec | None = None
    reward: Reward | None = None
    runtime_observation_count: int = 1
    cache: bool = True


class CompilerEnv:
    """An agent changes a kernel one action at a time, and is rewarded by the drop in its cost."""

    def __init__(
        self,
        *,
        benchmark: BenchmarkLike | None = None,
        action_space: str = "PassOrder",
        observation_space: str | ObservationSpaceSpec | None = None,
        reward_space: str | Reward | None = DEFAULT_REWARD,
        rewards: Iterable[Reward] = (),
        derived_observation_spaces: Iterable[dict[str, Any]] = (),
        cache: bool = True,
    ) -> None:
        first = as_benchmark(DEFAULT_BENCHMARK if benchmark is None else benchmark)
        self._settings = _Settings(first, action_space, cache=cache)
        self._core = _core.Environment(self._settings.benchmark.core)
        self._action_spaces: dict[str, Commandline] = {}
        self._own_total: float | None = None  # the episode's reward, in a space that the user defined
        self.observation = ObservationView(self._core)
        self.reward = RewardView(self._core, self.observation)
        for derived in derived_observation_spaces:
            self.observation.add_derived_space(**derived)
        for space in rewards:
            self.reward.add_space(space)
        self._change(observation=self._spec_of(observation_space), reward=self._reward_of(reward_space))

    # Settings

    @property
    def benchmark(self) -> Benchmark:
        """The episode's. A new one takes effect at the next reset."""
        return Benchmark(self._core.benchmark)

    @benchmark.setter
    def benchmark(self, benchmark: BenchmarkLike) -> None:
        self._change(benchmark=as_benchmark(benchmark))
        if self.in_episode:
            warnings.warn("Changing the benchmark has no effect until reset() is called", stacklevel=2)

    @property
    def action_space(self) -> Commandline:
        """The episode's. A new one takes effect at the next reset."""
        return self._action_space_named(self._core.action_space)

    @action_space.setter
    def action_space(self, space: str | Commandline) -> None:
        self._change(action_space=space.name if isinstance(space, Commandline) else space)

    @property
    def action_spaces(self) -> list[Commandline]:
        return [self._action_space_named(name) for name in _core.action_spaces()]

    @property
    def observation_space_spec(self) -> ObservationSpaceSpec | None:
        return self._settings.observation

    @property
    def observation_space(self) -> Space[Any] | None:
        """What reset() and step() observe. It is set by name."""
        spec = self._settings.observation
        return spec.space if spec else None

    @observation_space.setter
    def observation_space(self, space: str | ObservationSpaceSpec | None) -> None:
        self._change(observation=self._spec_of(space))

    @property
    def reward_space(self) -> Reward | None:
        """What step() rewards: the drop in its cost since that space was last read, or since the reset."""
        return self._settings.reward

    @reward_space.setter
    def reward_space(self, space: str | Reward | None) -> None:
        self._change(reward=self._reward_of(space))

    @property
    def reward_range(self) -> tuple[float, float]:
        return self.reward_space.range if self.reward_space else (-np.inf, np.inf)

    @property
    def runtime_observation_count(self) -> int:
        """How many measurements the Runtime observation holds."""
        return self._settings.runtime_observation_count

    @runtime_observation_count.setter
    def runtime_observation_count(self, count: int) -> None:
        self._change(runtime_observation_count=count)

    @cached_property
    def datasets(self) -> Datasets:
        return Datasets()

    def make_benchmark(self, inputs: BenchmarkLike) -> Benchmark:
        """From a .nest file, a kernel or its text."""
        return as_benchmark(inputs)

    # The episode

    def reset(
        self,
        benchmark: BenchmarkLike | None = None,
        action_space: str | None = None,
        reward_space: str | Reward | OptionalArgumentValue | None = UNCHANGED,
        observation_space: str | ObservationSpaceSpec | OptionalArgumentValue | None = UNCHANGED,
        timeout: float | None = None,
    ) -> Any:
        """Starts an episode, and gives the default observation. What is not given stays as it was."""
        changes: dict[str, Any] = {}
        if benchmark is not None:
            changes["benchmark"] = as_benchmark(benchmark)
        if action_space is not None:
            changes["action_space"] = action_space
        if reward_space is not UNCHANGED:
            changes["reward"] = self._reward_of(reward_space)
        if observation_space is not UNCHANGED:
            changes["observation"] = self._spec_of(observation_space)
        observation = self._core.reset(*self._core_settings(settings := replace(self._settings, **changes)))
        self._settings = settings
        self._own_total = 0.0
        self.reward.reset_added_spaces()
        return settings.observation and settings.observation.translate(observation)

    def step(
        self,
        action: SupportsIndex,
        observation_spaces: ObservationSpaces = None,
        reward_spaces: RewardSpaces = None,
        timeout: float | None = None,
    ) -> StepResult:
        """Takes an action. With a list of spaces, the observation or the reward is a list in that order."""
        return self.multistep([action], observation_spaces, reward_spaces)

    def multistep(
        self,
        actions: Iterable[SupportsIndex],
        observation_spaces: ObservationSpaces = None,
        reward_spaces: RewardSpaces = None,
        timeout: float | None = None,
    ) -> StepResult:
        """Takes the actions up to the first "stop", and then observes once."""
        if isinstance(observation_spaces, str) or isinstance(reward_spaces, str):
            raise TypeError("observation_spaces and reward_spaces take lists of names, not one name")
        actions = list(actions)
        default_spec, default_reward = self._settings.observation, self._settings.reward
        specs = (
            None if observation_spaces is None else [self._spec_named(space) for space in observation_spaces]
        )
        spaces = None if reward_spaces is None else [self._reward_named(space) for space in reward_spaces]
        values, costs, done, info = self._core.multistep(
            actions,
            None if specs is None else [spec.base_id for spec in specs],
            None if spaces is None else [space.name for space in spaces if isinstance(space, CostReward)],
        )
        failed = "error_type" in info
        observations = [
            spec.default_value if failed else spec.translate(value)
            for spec, value in zip(specs or ([default_spec] if default_spec else []), values, strict=False)
        ]
        observation = (observations[0] if specs is None else observations) if observations else None
        if spaces is not None:
            rewards = [
                costs.pop(0) if isinstance(space, CostReward) else self._own_reward(space, actions, failed)
                for space in spaces
            ]
            return observation, rewards or None, done, info
        if costs or default_reward is None:
            return observation, costs[0] if costs else None, done, info
        reward = self._own_reward(default_reward, actions, failed)
        self._own_total = (self._own_total or 0) + reward
        return observation, reward, done, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are allowed now. Another has no effect, and info["refusal"] says why."""
        return self._core.action_mask()

    def step_text(self, action: SupportsIndex) -> str:
        """What the action would do now, as a line of a script; empty if the kernel has no such target."""
        return self._core.step_text(action)

    def fork(self) -> Self:
        """An independent environment in the same state."""
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), _action_spaces={})
        fork._core = self._core.fork()
        fork.observation = self.observation.copy_for(fork._core)
        fork.reward = self.reward.copy_for(fork._core, fork.observation)
        if self.reward_space:
            fork._settings = replace(self._settings, reward=fork.reward.spaces[self.reward_space.name])
        return fork

    def apply(self, state: CompilerEnvState) -> None:
        """Takes the state's actions from here. With no episode open, it resets to the state's benchmark."""
        space = (
            self.action_space if self.in_episode else self._action_space_named(self._settings.action_space)
        )
        actions = space.from_string(state.commandline)
        if not self.in_episode:
            self.reset(self.benchmark if self.benchmark == state.benchmark else state.benchmark)
        elif self.benchmark != state.benchmark:
            warnings.warn(f"Applying a state of {state.benchmark} to {self.benchmark}", stacklevel=2)
        *_, info = self.multistep(actions)
        if "error_type" in info:
            raise Error(f"the episode ended in an error: {info['error_details']}")

    def validate(self, state: CompilerEnvState | None = None) -> ValidationResult:
        """Replays the state, or else this one, apart from the episode. Checks its reward and outputs."""
        state = state or self.state
        fields = self._core.validate(state.to_core())
        fields["errors"] = [ValidationError(message) for message in fields["errors"]]
        return ValidationResult(state=state, **fields)

    def render(self, mode: str = "human") -> str | None:
        """Prints the kernel, or with the mode "ansi" returns it."""
        if mode not in ("human", "ansi"):
            raise Error(f"there is no mode {mode!r}, only human and ansi")
        return self.ir if mode == "ansi" else print(self.ir, end="")

    def seed(self, seed: int | None = None) -> None:
        """Seeds action_space.sample(); nothing else in an episode is random."""
        self.action_space.seed(seed)

    def close(self) -> None:
        """Ends the episode, and removes its files."""
        self._core.close()
        self._own_total = None

    @property
    def in_episode(self) -> bool:
        return self._core.in_episode

    @property
    def actions(self) -> list[int]:
        return self._core.actions

    @property
    def episode_reward(self) -> float | None:
        is_own = self.reward_space and not isinstance(self.reward_space, CostReward)
        return self._own_total if is_own else self._core.episode_reward

    @property
    def episode_walltime(self) -> float:
        return self._core.state.walltime

    @property
    def state(self) -> CompilerEnvState:
        return replace(CompilerEnvState.from_core(self._core.state), reward=self.episode_reward)

    @property
    def kernel(self) -> Kernel:
        return self._core.kernel

    @property
    def script(self) -> str:
        """The steps that changed the kernel, one to a line."""
        return self._core.script

    @property
    def ir(self) -> str:
        return str(self.kernel)

    @property
    def ir_sha1(self) -> str:
        return str(self._core.observe("IrSha1"))

    def write_ir(self, path: Path) -> pathlib.Path:
        path = pathlib.Path(path).expanduser()
        path.write_text(self.ir)
        return path

    def write_bitcode(self, path: Path) -> pathlib.Path:
        path = pathlib.Path(path).expanduser()
        path.write_bytes(self._core.observe("Bitcode"))
        return path

    @property
    def unwrapped(self) -> Self:
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __copy__(self) -> NoReturn:
        raise TypeError("an environment does not support shallow copies; use deepcopy() or fork()")

    def __deepcopy__(self, memo: object) -> Self:
        return self.fork()

    def _change(self, **changes: Any) -> None:
        settings = replace(self._settings, **changes)
        self._core.configure(*self._core_settings(settings))
        if settings.reward != self._settings.reward and self._own_total is not None:
            self._own_total = 0.0
        self._settings = settings

    @staticmethod
    def _core_settings(settings: _Settings) -> tuple[_core.Benchmark, _core.Settings]:
        observation = settings.observation.base_id if settings.observation else None
        reward = settings.reward.name if isinstance(settings.reward, CostReward) else None
        return settings.benchmark.core, _core.Settings(
            settings.action_space, observation, reward, settings.runtime_observation_count, settings.cache
        )

    def _action_space_named(self, name: str) -> Commandline:
        if name not in self._action_spaces:
            self._action_spaces[name] = Commandline(name)
        return self._action_spaces[name]

    def _spec_named(self, space: str | ObservationSpaceSpec) -> ObservationSpaceSpec:
        if not isinstance(space, str | ObservationSpaceSpec):
            raise TypeError(f"an observation space is given by its name or its spec, not as {space!r}")
        return space if isinstance(space, ObservationSpaceSpec) else self.observation.spaces[space]

    def _reward_named(self, space: str | Reward) -> Reward:
        return self.reward.spaces[space.name if isinstance(space, Reward) else space]

    def _spec_of(self, space: str | ObservationSpaceSpec | None) -> ObservationSpaceSpec | None:
        return None if space is None or space == "" else self._spec_named(space)

    def _reward_of(self, space: str | Reward | None) -> Reward | None:
        return self._reward_named(space) if space else None

    def _own_reward(self, space: Reward, actions: list[Any], failed: bool) -> float:
        return (
            space.reward_on_error(self.episode_reward or 0) if failed else self.reward.after(actions, space)
        )


def make(id: str = "PassOrder-v0", **arguments: Any) -> CompilerEnv:
    """Makes "PassOrder-v0" or "Schedule-v0", with the arguments of CompilerEnv."""
    name = id.removeprefix("nestsmith/")
    if name not in ACTION_SPACE_OF_ID:
        raise NotFound(f"there is no environment {id!r}, only {' and '.join(ACTION_SPACE_OF_ID)}")
    return CompilerEnv(**{"action_space": ACTION_SPACE_OF_ID[name], **arguments})
