"""CompilerGym's kinds of space, on Gymnasium's classes."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Space
from numpy.typing import DTypeLike, NDArray

from nestsmith import _core
from nestsmith.errors import Error, NotFound

if TYPE_CHECKING:
    from nestsmith.datasets import Benchmark
    from nestsmith.views import ObservationView

__all__ = ["Box", "Commandline", "Dict", "Discrete", "Reward", "Scalar", "Sequence"]


class Commandline(Discrete[np.int64]):
    """The actions of "PassOrder" or of "Schedule". The last is "stop"."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.flags = self.names = _core.action_flags(name)
        super().__init__(len(self.flags))

    @cached_property
    def descriptions(self) -> list[str]:
        return _core.action_descriptions(self.name)

    def __repr__(self) -> str:
        return f"Commandline({self.name!r})"

    def __getitem__(self, flag: str) -> int:
        try:
            return _core.action_named(self.name, flag)
        except Error as error:
            raise NotFound(str(error)) from None

    def sample(self, mask: NDArray[Any] | None = None, probability: NDArray[Any] | None = None) -> np.int64:
        """The mask may be what action_masks() gives. If it allows nothing, the action is "stop"."""
        if mask is None or probability is not None:
            return super().sample(mask, probability)
        # Gymnasium's own takes only int8, and its checks of a mask would be a fifth of a step.
        if np.shape(mask) != (self.n,):
            raise Error(f"a mask must have the shape ({self.n},), not {np.shape(mask)}")
        allowed = np.asarray(mask).nonzero()[0]
        return np.int64(allowed[self.np_random.integers(len(allowed))] if len(allowed) else self.n - 1)

    def to_string(self, actions: SupportsIndex | Iterable[SupportsIndex]) -> str:
        return _core.actions_to_string(self.name, actions if isinstance(actions, Iterable) else [actions])

    def from_string(self, commandline: str) -> list[int]:
        try:
            return _core.actions_from_string(self.name, commandline)
        except Error as error:
            raise NotFound(str(error)) from None


class Scalar(Space[Any]):
    """One number. A bound may be None."""

    def __init__(
        self, name: str, min: float | None = None, max: float | None = None, dtype: DTypeLike = np.float64
    ) -> None:
        super().__init__((), np.dtype(dtype).type)
        self.name = name
        self.min = min
        self.max = max

    def contains(self, x: Any) -> bool:
        if not isinstance(x, Integral if np.issubdtype(self.dtype, np.integer) else Real):
            return False
        return (self.min is None or self.min <= float(x)) and (self.max is None or float(x) <= self.max)

    def sample(self, mask: None = None, probability: None = None) -> Any:
        low = -math.inf if self.min is None else self.min
        high = math.inf if self.max is None else self.max
        return finite_box(low, high, (), np.dtype(self.dtype), self.np_random).sample().item()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scalar) and repr(self) == repr(other)

    def __repr__(self) -> str:
        return f"Scalar({self.name!r}, {self.min}, {self.max}, {self.dtype})"


class Sequence(Space[Any]):
    """Something of varying length: an array of `dtype`, or else an instance of it, such as str."""

    def __init__(
        self,
        name: str,
        size_range: tuple[int, int | None] = (0, None),
        dtype: Any = bytes,
        opaque_data_format: str | None = None,
    ) -> None:
        super().__init__()
        self.name = name
        self.size_range = size_range
        self.dtype = dtype
        self.opaque_data_format = opaque_data_format

    def contains(self, x: Any) -> bool:
        least, most = self.size_range
        if isinstance(x, np.ndarray):
            fits = x.dtype == self.dtype
        else:
            fits = all(isinstance(item, self.dtype) for item in (x if isinstance(x, list) else [x]))  # type: ignore[arg-type]
        return fits and (
            self.size_range == (0, None) or least <= len(x) <= (len(x) if most is None else most)
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and repr(self) == repr(other)

    def __repr__(self) -> str:
        return f"Sequence({self.name!r}, {self.size_range}, {self.dtype}, {self.opaque_data_format!r})"


@dataclass(eq=False, repr=False)
class Reward:
    """A reward space. For one of your own, override update(), and give it to env.reward.add_space()."""

    name: str
    observation_spaces: list[str] | None = None  # what update() is given
    _: KW_ONLY
    default_value: float = 0
    min: float | None = None
    max: float | None = None
    default_negates_returns: bool = False
    success_threshold: float | None = None
    deterministic: bool = False
    platform_dependent: bool = True

    @property
    def range(self) -> tuple[float, float]:
        return (-math.inf if self.min is None else self.min, math.inf if self.max is None else self.max)

    def reset(self, benchmark: Benchmark, observation_view: ObservationView) -> None:
        """Called at the start of each episode."""

    def update(self, actions: list[int], observations: list[Any], observation_view: ObservationView) -> float:
        raise NotImplementedError(f"the reward space {self.name} must override update()")

    def reward_on_error(self, episode_reward: float) -> float:
        return self.default_value - episode_reward if self.default_negates_returns else self.default_value

    def __eq__(self, other: object) -> bool:
        return self.name == (other.name if isinstance(other, Reward) else other)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name


class CostReward(Reward):
    """A built-in reward space, which the C++ environment computes."""


def finite_box(
    low: float,
    high: float,
    shape: Iterable[int],
    dtype: np.dtype[Any],
    seed: np.random.Generator | None = None,
) -> Box:
    """Gymnasium's checker warns of infinite bounds, and its sampler overflows near the limits of 64 bits."""
    limit = 2**62 if dtype.kind == "i" else float(np.finfo(np.float32).max)
    return Box(dtype.type(max(low, -limit)), dtype.type(min(high, limit)), tuple(shape), dtype.type, seed)
