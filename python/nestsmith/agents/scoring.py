"""Judges what an agent did to a kernel: its speed-ups, its grades, and a state that replays."""

from __future__ import annotations

import math
from dataclasses import dataclass

from nestsmith.agents.arenas import Episode
from nestsmith.compiler_env import CompilerEnv
from nestsmith.state import CompilerEnvState
from nestsmith.tasks import Cost, yardstick

# Deterministic, so `validate` checks it.
STATE_REWARD = "ModelledCostNorm"
TASK_REWARDS: dict[Cost, str] = {"modelled": STATE_REWARD, "runtime": "RuntimeNorm"}

_GRADE_FROM_SHARE = {0.9: 1.0, 0.75: 0.7, 0.5: 0.4}
_DEDUCTION_PER_EXTRA_PASS = 0.05
_TIMING_ROUNDS = 7


def replayed(episode: Episode, reward_space: str = STATE_REWARD) -> CompilerEnvState:
    with CompilerEnv(action_space=episode.arena.action_space, reward_space=reward_space) as env:
        env.reset(episode.env.benchmark)
        env.multistep(episode.actions)
        return env.state


def task_grade(episode: Episode, cost: Cost) -> float:
    """As nestsmith.grade, which refuses O3 for being longer than an episode."""
    standard = yardstick(episode.env.benchmark.kernel.name, cost)
    saved = replayed(episode, TASK_REWARDS[cost]).reward or 0
    share = math.log1p(-saved) / math.log(standard.best_cost / standard.baseline_cost)
    tier = next((grade for least, grade in _GRADE_FROM_SHARE.items() if share >= least), 0)
    extra_passes = max(len(episode.actions) - len(standard.shortest_order), 0)
    return round(max(tier - _DEDUCTION_PER_EXTRA_PASS * extra_passes, 0), 2)


@dataclass(frozen=True)
class Score:
    modelled_speedup: float
    measured_speedup: float
    grades: tuple[float, ...]  # modelled and measured, on a task's kernel


def scores(start: Episode, results: list[Episode], graded: bool) -> list[Score]:
    """The results take turns at being timed, and each keeps its least, so a noisy spell favours none."""
    distinct = {episode.env.ir_sha1: episode for episode in [start, *results]}
    seconds = dict.fromkeys(distinct, math.inf)
    for _ in range(_TIMING_ROUNDS):
        for digest, episode in distinct.items():
            seconds[digest] = min(seconds[digest], episode.cost("Runtime"))
    return [
        Score(
            start.cost() / episode.cost(),
            seconds[start.env.ir_sha1] / seconds[episode.env.ir_sha1],
            tuple(task_grade(episode, cost) for cost in TASK_REWARDS if graded),
        )
        for episode in results
    ]
