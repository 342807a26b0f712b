"""A typed client. Like OpenEnv's own, it is asynchronous, and `.sync()` gives one that is not."""

from typing import Any

from openenv.core.client_types import StepResult
from openenv.core.env_client import EnvClient

from nestsmith.serve.models import PassAction, PassObservation, PassState


class PassOrderClient(EnvClient[PassAction, PassObservation, PassState]):
    def _step_payload(self, action: PassAction) -> dict[str, Any]:
        return action.model_dump()

    def _parse_result(self, payload: dict[str, Any]) -> StepResult[PassObservation]:
        reward, done = payload["reward"], payload["done"]
        return StepResult(PassObservation(**payload["observation"], reward=reward, done=done), reward, done)

    def _parse_state(self, payload: dict[str, Any]) -> PassState:
        return PassState(**payload)
