"""Agents that try actions and cost the results, within a budget."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from nestsmith.agents.arenas import CostSpace, Episode

# Picks an action that the episode allows.
Chooser: TypeAlias = Callable[[Episode], int]


class Trial(NamedTuple):
    score: float  # lower is better
    episode: Episode


class Search:
    """Keeps the best state, and counts evaluations: each is one action, and its result's cost."""

    def __init__(
        self, start: Episode, budget: int, least_gain: float, cost: CostSpace = "ModelledCost"
    ) -> None:
        self.budget = budget
        self.spent = 0
        self._cost = cost
        self._charge_per_step = -math.log1p(-least_gain)
        self.start = self.best = self._scored(start)

    @property
    def left(self) -> int:
        return self.budget - self.spent

    def evaluate(self, episode: Episode, action: int) -> Trial:
        after = episode.fork()
        after.take(action)
        self.spent += 1
        trial = self._scored(after)
        if trial.score < self.best.score:
            self.best = trial
        return trial

    def expand(self, episode: Episode) -> list[Trial]:
        return [self.evaluate(episode, move) for move in episode.moves()[: self.left]]

    def _scored(self, episode: Episode) -> Trial:
        cost = max(episode.cost(self._cost), math.ulp(0))
        return Trial(math.log(cost) + self._charge_per_step * len(episode.actions), episode)


def greedy(search: Search) -> None:
    """Tries every move and takes the best, until none gains."""
    current = None
    while current is not search.best:
        current = search.best
        search.expand(current.episode)


def beam(search: Search) -> None:
    """Each depth gets an equal part of the remaining budget, and expands as many states as that buys."""
    frontier = [search.start]
    seen = {search.start.episode.env.ir_sha1}
    for depths_left in range(search.start.episode.arena.max_steps, 0, -1):
        limit = search.spent + search.left / depths_left
        children: list[Trial] = []
        for parent in frontier:
            if search.spent >= limit:
                break
            for child in search.expand(parent.episode):
                if math.isfinite(child.score) and (digest := child.episode.env.ir_sha1) not in seen:
                    seen.add(digest)
                    children.append(child)
        frontier = sorted(children, key=lambda child: child.score)


def sample(search: Search, choose: Chooser) -> None:
    """Plays episodes until the budget is gone. Any prefix of one may be the best."""
    # An episode that stops at once spends nothing, so the budget bounds the episodes too.
    for _ in range(search.budget):
        episode = search.start.episode
        while search.left and not episode.done and (action := choose(episode)) != episode.stop:
            episode = search.evaluate(episode, action).episode


def random_chooser(seed: int) -> Chooser:
    """Stops only when nothing else is allowed."""
    generator = np.random.default_rng(seed)
    return lambda episode: int(generator.choice(episode.moves() or [episode.stop]))


def play(episode: Episode, choose: Chooser) -> None:
    """One episode, with no search and no cost."""
    while not episode.done:
        episode.take(choose(episode))
