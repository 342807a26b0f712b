"""Trains a policy with MaskablePPO, saves it, and loads it to play."""

from __future__ import annotations

import pickle
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.env_util import make_vec_env
from torch import nn

from nestsmith.agents.arenas import Arena, Episode
from nestsmith.agents.search import Chooser
from nestsmith.agents.training import TrainingEnv, observe
from nestsmith.errors import Error

# The layout of LoopFeatures and of the Schedule actions.
SLOTS, LOOP_FEATURES, MOVES = 16, 31, 28
PARENT_COLUMN = 2

ENVIRONMENTS, ROLLOUT_STEPS = 32, 32
LEARNING_RATE = 1.5e-3
ENTROPY_BONUS = 0.02

# The networks are small, and with one thread a seed gives one policy.
torch.set_num_threads(1)
torch.distributions.Distribution.set_default_validate_args(False)


def _layers(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())


class _LoopNetwork(nn.Module):
    """Scores the moves of every loop with the same weights, so what it learns of one slot holds for all."""

    def __init__(self, actions: int, width: int = 64) -> None:
        super().__init__()
        kernel_actions = actions - SLOTS * MOVES
        self.latent_dim_pi, self.latent_dim_vf = actions, width
        self.loop = _layers(2 * (LOOP_FEATURES + MOVES), width)
        self.kernel = _layers(2 * width + kernel_actions + 1, width)
        self.loop_in_kernel = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, MOVES))
        self.kernel_moves = nn.Linear(width, kernel_actions)

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Gives the actions' logits, and what the value is estimated from."""
        ends = [SLOTS * LOOP_FEATURES, SLOTS * (LOOP_FEATURES + MOVES)]
        features, masks, rest = observations.tensor_split(ends, dim=1)
        rows = torch.cat([features.unflatten(1, (SLOTS, -1)), masks.unflatten(1, (SLOTS, -1))], dim=2)
        # Most slots are empty, and skipping them saves most of the work.
        sample, slot = rows[..., 0].nonzero(as_tuple=True)
        own = rows[sample, slot]
        parent = own[:, PARENT_COLUMN].expm1().round().long()
        loops = self.loop(torch.cat([own, rows[sample, parent - 1] * (parent > 0)[:, None]], dim=1))
        spread = loops.new_zeros(len(rows), SLOTS, loops.shape[1]).index_put((sample, slot), loops)
        kernel = self.kernel(torch.cat([spread.amax(dim=1), spread.mean(dim=1), rest], dim=1))
        scores = self.loop_in_kernel(torch.cat([loops, kernel[sample]], dim=1))
        moves = scores.new_zeros(len(rows), SLOTS, MOVES).index_put((sample, slot), scores)
        return torch.cat([moves.flatten(1), self.kernel_moves(kernel)], dim=1), kernel

    def forward_actor(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[1]


class _LoopPolicy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = _LoopNetwork(int(self.action_space.n))

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()


def _learner(arena: Arena, seed: int, environments: int, hold_out: bool = False) -> MaskablePPO:
    layout = (
        {"net_arch": [128, 128], "activation_fn": nn.ReLU} if arena.orders_passes else {"ortho_init": False}
    )
    return MaskablePPO(
        "MlpPolicy" if arena.orders_passes else _LoopPolicy,
        make_vec_env(partial(TrainingEnv, arena, hold_out), environments),
        learning_rate=lambda remaining: LEARNING_RATE * remaining,
        n_steps=ROLLOUT_STEPS,
        batch_size=environments * ROLLOUT_STEPS // 4,
        n_epochs=4,
        gamma=1.0,
        gae_lambda=0.9 if arena.orders_passes else 0.8,
        ent_coef=ENTROPY_BONUS,
        policy_kwargs=layout,
        stats_window_size=1000,
        seed=seed,
        device="cpu",
    )


def train(arena: Arena, seed: int, steps: int, path: Path, hold_out: bool = False) -> None:
    learner = _learner(arena, seed, ENVIRONMENTS, hold_out)

    def report_progress(*_: object) -> bool:
        if learner.num_timesteps % (20 * ENVIRONMENTS * ROLLOUT_STEPS) == 0:
            reward = np.mean([episode["r"] for episode in learner.ep_info_buffer])
            print(f"{learner.num_timesteps} of {steps} steps: mean reward {reward:.3f}", file=sys.stderr)
        return True

    learner.learn(steps, callback=report_progress)
    # The weights alone, since loading sb3's own format runs pickled code.
    torch.save(learner.policy.state_dict(), path)


class Policy:
    def __init__(self, arena: Arena, path: Path) -> None:
        self._network = _learner(arena, seed=0, environments=1).policy
        try:
            self._network.load_state_dict(torch.load(path, weights_only=True))
        except (pickle.UnpicklingError, EOFError, KeyError, RuntimeError, TypeError):
            raise Error(f"{path} is not a policy for {arena.name}") from None

    def likeliest(self, episode: Episode) -> int:
        return int(self._logits(episode).argmax())

    def sampler(self, seed: int) -> Chooser:
        generator = np.random.default_rng(seed)
        return lambda episode: int((self._logits(episode) + generator.gumbel(size=episode.stop + 1)).argmax())

    def _logits(self, episode: Episode) -> Any:
        mask = episode.mask()
        with torch.inference_mode():
            latent = self._network.mlp_extractor.forward_actor(torch.from_numpy(observe(episode, mask))[None])
            return np.where(mask, self._network.action_net(latent)[0].numpy(), -np.inf)
