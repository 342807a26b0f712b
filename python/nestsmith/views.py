"""env.observation and env.reward, which compute a space's value when it is read."""

from __future__ import annotations

import copy
import json
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Generic, NoReturn, Self, TypeVar

import numpy as np
from gymnasium.spaces import Dict, Space

from nestsmith import _core
from nestsmith.datasets import Benchmark
from nestsmith.errors import NotFound
from nestsmith.spaces import CostReward, Reward, Scalar, Sequence, finite_box

T = TypeVar("T")


def _unchanged(value: Any) -> Any:
    return value


@dataclass(frozen=True, eq=False, repr=False)
class ObservationSpaceSpec:
    id: str
    index: int
    space: Space[Any]
    deterministic: bool
    platform_dependent: bool
    base_id: str  # the built-in space that is observed
    translate: Callable[[Any], Any]  # from the C++ value of that space
    make_default: Callable[[], Any]
    to_string: Callable[[Any], str] = str
    keys: tuple[str, ...] = ()  # the names along an array's last dimension, where it has them

    @property
    def default_value(self) -> Any:
        """What an episode that ends in an error reports."""
        return copy.deepcopy(self.make_default())

    def make_derived_space(
        self, id: str, translate: Callable[[Any], Any], default_value: Any = None, **metadata: Any
    ) -> ObservationSpaceSpec:
        """It inherits `space`, `deterministic`, `platform_dependent` and `to_string`, unless given."""
        return replace(
            self,
            id=id,
            translate=lambda value: translate(self.translate(value)),
            make_default=lambda: translate(self.default_value) if default_value is None else default_value,
            keys=(),
            **{name: value for name, value in metadata.items() if value is not None},
        )

    def __eq__(self, other: object) -> bool:
        return self.id == (other.id if isinstance(other, ObservationSpaceSpec) else other)

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"ObservationSpaceSpec({self.id})"


def _graph(text: str) -> Any:
    # Importing it takes longer than all the rest.
    import networkx

    return networkx.node_link_graph(json.loads(text), directed=True, multigraph=True, edges="links")


def _space_of(
    id: str, kind: str, dtype: str, shape: list[int], low: float, high: float, keys: list[str]
) -> Space[Any]:
    if kind == "scalar":
        return Scalar(id, low, high, dtype)
    if kind == "dictionary":
        return Dict([(key, Scalar(key, low, high, dtype)) for key in keys])
    if kind == "array":
        return (
            Sequence(id, dtype=np.dtype(dtype))
            if shape[0] < 0
            else finite_box(low, high, shape, np.dtype(dtype))
        )
    if kind in ("text", "bytes"):
        return Sequence(
            id, (int(low), None if math.isinf(high) else int(high)), str if kind == "text" else bytes
        )
    if kind == "texts":
        return Sequence(id, dtype=str)
    if kind == "graph":
        return Sequence(id, dtype=object, opaque_data_format="json://networkx/MultiDiGraph")
    return Sequence(id, dtype=dict, opaque_data_format="json://")


def _built_in_spec(
    index: int, id: str, deterministic: bool, platform_dependent: bool, default_value: Any, **shape: Any
) -> ObservationSpaceSpec:
    translations: dict[str, Callable[[Any], Any]] = {"json": json.loads, "graph": _graph}
    translate = translations.get(shape["kind"], _unchanged)
    space, make_default = _space_of(id, **shape), partial(translate, default_value)
    return ObservationSpaceSpec(
        id,
        index,
        space,
        deterministic,
        platform_dependent,
        id,
        translate,
        make_default,
        keys=tuple(shape["keys"]),
    )


@cache
def _built_in_specs() -> list[ObservationSpaceSpec]:
    return [_built_in_spec(index, **fields) for index, fields in enumerate(_core.observation_spaces())]


@cache
def _built_in_rewards() -> list[Reward]:
    return [CostReward(**fields) for fields in _core.reward_spaces()]


class Spaces(dict[str, T]):
    def __missing__(self, name: str) -> NoReturn:
        raise NotFound(f"there is no space {name!r}{_core.suggestion(str(name), list(self))}")


class _View(Generic[T]):
    spaces: Spaces[T]
    __iter__ = None  # or Python would try the spaces 0, 1, 2...

    def __getitem__(self, name: str) -> Any:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Callable[[], Any]:
        if name not in vars(self).get("spaces", ()):
            raise AttributeError(f"{type(self).__name__} has no space {name!r}")
        return partial(self.__getitem__, name)

    def __contains__(self, name: str) -> bool:
        return name in self.spaces

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.spaces]

    def __repr__(self) -> str:
        return f"{type(self).__name__}[{', '.join(sorted(self.spaces))}]"


class ObservationView(_View[ObservationSpaceSpec]):
    """`view["Ir"]` or `view.Ir()` observes the current kernel."""

    def __init__(self, env: _core.Environment) -> None:
        self._env = env
        self.spaces = Spaces((spec.id, spec) for spec in _built_in_specs())

    def __getitem__(self, name: str) -> Any:
        spec = self.spaces[name]
        return spec.translate(self._env.observe(spec.base_id))

    def add_derived_space(self, id: str, base_id: str, **arguments: Any) -> None:
        """Adds a space whose value is `translate` of another's. The arguments are make_derived_space's."""
        self.spaces[id] = self.spaces[base_id].make_derived_space(id, **arguments)

    def copy_for(self, env: _core.Environment) -> Self:
        view = type(self)(env)
        view.spaces.update(self.spaces)
        return view


class RewardView(_View[Reward]):
    """`view["Runtime"]` or `view.Runtime()` gives the reward since that space was last read."""

    def __init__(self, env: _core.Environment, observation: ObservationView) -> None:
        self._env = env
        self._observation = observation
        self.spaces = Spaces((space.name, space) for space in _built_in_rewards())
        self._added: dict[str, Reward] = {}

    def __getitem__(self, name: str) -> float:
        return self.after([], self.spaces[name])

    def after(self, actions: list[int], space: Reward) -> float:
        if isinstance(space, CostReward):
            return self._env.reward(space.name)
        observations = [self._observation[name] for name in space.observation_spaces or ()]
        return float(space.update(actions, observations, self._observation))

    def add_space(self, space: Reward) -> None:
        if space.name in self.spaces:
            warnings.warn(f"Replacing existing reward space '{space.name}'", stacklevel=2)
        self.spaces[space.name] = self._added[space.name] = space

    def reset_added_spaces(self) -> None:
        for space in self._added.values():
            space.reset(benchmark=Benchmark(self._env.benchmark), observation_view=self._observation)

    def copy_for(self, env: _core.Environment, observation: ObservationView) -> Self:
        view = type(self)(env, observation)
        view._added = copy.deepcopy(self._added)
        view.spaces.update(view._added)
        return view
