"""What the server and its client exchange."""

from openenv.core.env_server.types import Action, Observation, State
from pydantic import BaseModel, ConfigDict, Field

from nestsmith.tasks import EASY, HARD, PASS_NAMES, STOP, Split


class PassAction(Action):
    """Applies a pass, or stops."""

    pass_id: int = Field(
        ge=0, le=STOP, description=", ".join(f"{id} {name}" for id, name in enumerate(PASS_NAMES))
    )
    task_id: int | None = Field(
        default=None,
        ge=EASY,
        le=HARD,
        description="1 easy, 2 medium, 3 hard. Only the first step may change it.",
    )


class ResetOptions(BaseModel):
    """The arguments of reset."""

    model_config = ConfigDict(extra="forbid")

    seed: int | None = Field(default=None, ge=0)
    episode_id: str | None = Field(default=None, max_length=255)
    task_id: int | None = Field(default=None, ge=EASY, le=HARD)
    kernel: str | None = Field(default=None, max_length=255)
    split: Split | None = None
    synergy: bool = True


class PassObservation(Observation):
    """The current kernel, and the episode so far."""

    estimated_cost: float = Field(description="Measured seconds; modelled cycles under --cost modelled")
    baseline_cost: float = Field(description="The cost at the start of the episode")
    num_instructions: int
    num_loops: int
    num_branches: int
    num_functions: int
    loop_depth: int
    program_type: str = Field(description="The kernel's family")
    kernel_name: str
    passes_applied: list[int]
    passes_available: list[int] = Field(description="Those not yet applied; stop is always allowed")
    step_count: int
    max_steps: int
    synergy_state: list[float] = Field(
        description="For each pass, the share of the modelled cost that it would remove now; "
        "empty after a reset with synergy=false"
    )
    task_id: int
    task_description: str
    improvement_pct: float
    last_pass_name: str | None
    grader_score: float | None = Field(description="From 0 to 1, once the episode is done")
    error: str | None = Field(description="Why the episode ended early")


class PassState(State):
    """All that it takes to replay or grade the episode."""

    task_id: int | None = None
    kernel_name: str | None = None
    actions: list[int] = Field(default_factory=list)
    episode_reward: float = 0
    done: bool = False
    kernel: str | None = Field(default=None, description="The current kernel's text")
