"""Plays agents on a set of kernels, writes and validates their states, and makes the table."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple

from nestsmith.agents import search
from nestsmith.agents.arenas import Arena, CostSpace, Episode, after_o3
from nestsmith.agents.scoring import STATE_REWARD, Score, replayed, scores
from nestsmith.compiler_env import CompilerEnv
from nestsmith.errors import Error
from nestsmith.state import CompilerEnvStateReader, CompilerEnvStateWriter


class Agent(NamedTuple):
    name: str
    # From a new episode to the one that it hands in, and the evaluations that it spent.
    act: Callable[[Episode], tuple[Episode, int]]


def searching(
    name: str,
    method: Callable[[search.Search], None],
    least_gain: float | None = None,
    cost: CostSpace = "ModelledCost",
) -> Agent:
    def act(start: Episode) -> tuple[Episode, int]:
        gain = start.arena.least_gain if least_gain is None else least_gain
        method(run := search.Search(start, start.arena.evaluations, gain, cost))
        return run.best.episode, run.spent

    return Agent(name, act)


def sampling(name: str, choose: search.Chooser) -> Agent:
    return searching(name, partial(search.sample, choose=choose))


def playing(name: str, choose: search.Chooser) -> Agent:
    def act(episode: Episode) -> tuple[Episode, int]:
        search.play(episode, choose)
        return episode, 0

    return Agent(name, act)


def baselines(arena: Arena) -> list[Agent]:
    agents = [
        playing("Random, no search", search.random_chooser(seed=0)),
        Agent("O3", lambda start: (after_o3(start.env.benchmark), 0)),
    ]
    if arena.orders_passes:
        agents += [
            Agent(
                "O3, idle passes skipped", lambda start: (after_o3(start.env.benchmark, skip_idle=True), 0)
            ),
            searching("Greedy, any gain", search.greedy, least_gain=0),
        ]
    return [
        *agents,
        searching("Greedy", search.greedy),
        searching("Greedy on measured cost", search.greedy, cost="Runtime"),
        sampling("Random search", search.random_chooser(seed=0)),
        searching("Beam search", search.beam),
    ]


@dataclass
class Entry:
    """One agent's results, kernel by kernel."""

    name: str
    episodes: list[Episode] = field(default_factory=list)
    evaluations: list[int] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)

    def cells(self) -> list[str]:
        grades = zip(*(score.grades for score in self.scores), strict=True)
        return [
            self.name,
            f"{fmean(self.evaluations):.0f} ({max(self.evaluations)})" if any(self.evaluations) else "0",
            f"{fmean(len(episode.actions) for episode in self.episodes):.1f}",
            f"{geometric_mean(score.modelled_speedup for score in self.scores):.2f}",
            f"{geometric_mean(score.measured_speedup for score in self.scores):.2f}",
            *(f"{fmean(column):.3f}" for column in grades),
        ]


def compete(arena: Arena, agents: list[Agent], kernels: list[str]) -> list[Entry]:
    graded = arena.orders_passes and all(uri.startswith("benchmark://tasks-") for uri in kernels)
    entries = [Entry(agent.name) for agent in agents]
    for uri in kernels:
        results = [agent.act(Episode(arena, uri)) for agent in agents]
        judged = scores(Episode(arena, uri), [episode for episode, _ in results], graded)
        for entry, (episode, spent), score in zip(entries, results, judged, strict=True):
            if not score.measured_speedup > 0:
                raise Error(f"{entry.name} left {uri} with no run time, by {episode.env.state.commandline}")
            entry.episodes.append(episode)
            entry.evaluations.append(spent)
            entry.scores.append(score)
    return entries


def table(entries: list[Entry]) -> str:
    rows = [entry.cells() for entry in entries]
    head = [
        "Agent",
        "Evaluations (most)",
        "Steps",
        "Speed-up, modelled",
        "measured",
        "Grade, modelled",
        "measured",
    ]
    head = head[: len(rows[0])]
    lines = [f"| {' | '.join(row)} |" for row in [head, *rows]]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def write_states(entry: Entry, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (re.sub(r"\W+", "-", entry.name.lower()) + ".csv")
    with CompilerEnvStateWriter(path.open("w", encoding="utf-8", newline="")) as writer:
        for episode in entry.episodes:
            writer.write_state(replayed(episode))
    return path


def validate_states(path: Path) -> int:
    """Replays each state, checks its reward and its outputs, and counts them."""
    states = list(CompilerEnvStateReader.read_paths([path]))
    with CompilerEnv(reward_space=STATE_REWARD) as env:
        for state in states:
            if not (result := env.validate(state)).okay():
                raise Error(f"{path}: {state.benchmark}: {result.error_details}")
    return len(states)
