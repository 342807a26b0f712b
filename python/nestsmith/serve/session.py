"""One client's episodes."""

import uuid
from dataclasses import asdict
from typing import Any

import pydantic
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import EnvironmentMetadata

from nestsmith import __version__
from nestsmith.errors import Error
from nestsmith.serve.models import PassAction, PassObservation, PassState, ResetOptions
from nestsmith.tasks import HARD, Cost, TaskEnv, TaskObservation

NAME = "nestsmith"


class PassOrderSession(Environment[PassAction, PassObservation, PassState]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, cost: Cost) -> None:
        super().__init__()
        self._env: TaskEnv | None = TaskEnv(cost)
        self._state = PassState()
        self._wants_synergy = True

    def reset(self, seed: int | None = None, episode_id: str | None = None, **kwargs: Any) -> PassObservation:
        return self._observation(self._start(_checked(seed=seed, episode_id=episode_id, **kwargs)))

    def step(self, action: PassAction, timeout_s: float | None = None, **kwargs: Any) -> PassObservation:
        if self._state.episode_id is None:
            self._start(ResetOptions(task_id=action.task_id))
        seen = self._open().step(action.pass_id, action.task_id)
        self._record(
            seen,
            episode_id=self._state.episode_id,
            actions=[*self._state.actions, action.pass_id],
            episode_reward=self._state.episode_reward + seen.reward,
        )
        return self._observation(seen)

    @property
    def state(self) -> PassState:
        return self._state

    def get_metadata(self) -> EnvironmentMetadata:
        return EnvironmentMetadata(
            name=NAME,
            description="Order fifteen compiler passes to make a real kernel faster: three graded tasks.",
            version=__version__,
        )

    def close(self) -> None:
        self._env = None

    def _open(self) -> TaskEnv:
        # The server frees an idle session's slot, but leaves its socket open.
        if self._env is None:
            raise Error("this session was idle for too long, and has ended; connect again")
        return self._env

    def _start(self, options: ResetOptions) -> TaskObservation:
        seen = self._open().reset(
            options.task_id or HARD, seed=options.seed, kernel=options.kernel, split=options.split
        )
        self._wants_synergy = options.synergy
        self._record(seen, episode_id=options.episode_id or str(uuid.uuid4()))
        return seen

    def _record(self, seen: TaskObservation, **history: Any) -> None:
        self._state = PassState(
            step_count=seen.step_count,
            task_id=seen.task_id,
            kernel_name=seen.kernel_name,
            done=seen.done,
            kernel=str(self._open().kernel),
            **history,
        )

    def _observation(self, seen: TaskObservation) -> PassObservation:
        return PassObservation(
            **asdict(seen), synergy_state=seen.synergy_state if self._wants_synergy else []
        )


def _checked(**options: Any) -> ResetOptions:
    try:
        return ResetOptions(**options)
    except pydantic.ValidationError as invalid:
        # The official client would show this exception as "Invalid message" alone.
        causes = (f"{problem['loc'][0]}: {problem['msg']}" for problem in invalid.errors())
        raise Error(f"{'; '.join(causes)} (reset takes {', '.join(ResetOptions.model_fields)})") from None
