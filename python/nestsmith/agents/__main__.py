"""Trains agents for pass ordering and scheduling, and ranks them beside baselines."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from nestsmith.agents import leaderboard
from nestsmith.agents.arenas import ARENAS, Arena, kernels_of
from nestsmith.agents.leaderboard import Agent
from nestsmith.arguments import whole_number
from nestsmith.errors import Error


def _require_ppo() -> None:
    if not find_spec("sb3_contrib"):
        raise Error(
            "policies need sb3-contrib and PyTorch: run `make agents-setup`, or install nestsmith[agents]"
        )


def _policy_path(folder: Path, arena: Arena, seed: int, hold_out: bool) -> Path:
    return folder / f"{arena.name}-{seed}{'-held-out' if hold_out else ''}.pt"


def _train_policy(arena: Arena, seed: int, hold_out: bool, arguments: argparse.Namespace) -> None:
    _require_ppo()
    from nestsmith.agents.ppo import train

    path = _policy_path(arguments.out, arena, seed, hold_out)
    arguments.out.mkdir(parents=True, exist_ok=True)
    print(f"Training {path}", file=sys.stderr)
    train(arena, seed, arguments.steps or arena.training_steps, path, hold_out)


def _policy_agents(arena: Arena, path: Path, name: str) -> tuple[Agent, Agent]:
    """The policy alone, and as the guide of a search."""
    _require_ppo()
    from nestsmith.agents.ppo import Policy

    policy = Policy(arena, path)
    return (
        leaderboard.playing(f"{name}, no search", policy.likeliest),
        leaderboard.sampling(f"{name}, sampled", policy.sampler(seed=0)),
    )


def _rank(arena: Arena, agents: list[Agent], split: str, folder: Path) -> str:
    """Prints a table for each of the split's sets, and gives them all."""
    sets = {name: kernels_of(name) for name in arena.test_sets}
    if split == "validation":
        sets = {"validation": arena.validation_kernels()}
    text = ""
    for name, kernels in sets.items():
        entries = leaderboard.compete(arena, agents, kernels)
        states = folder / f"{arena.name}-{name}"
        count = sum(leaderboard.validate_states(leaderboard.write_states(entry, states)) for entry in entries)
        print(f"Validated {count} states in {states}", file=sys.stderr)
        section = (
            f"### `{arena.name}` on `{name}` ({len(kernels)} kernels)\n\n{leaderboard.table(entries)}\n\n"
        )
        print(section, end="", flush=True)
        text += section
    return text


def _train(arguments: argparse.Namespace) -> None:
    _train_policy(ARENAS[arguments.arena], arguments.seed, arguments.hold_out, arguments)


def _evaluate(arguments: argparse.Namespace) -> None:
    arena = ARENAS[arguments.arena]
    alone, _ = _policy_agents(arena, arguments.policy, "Policy")
    _rank(arena, [alone], arguments.split, arguments.out)


def _leaderboard(arguments: argparse.Namespace) -> None:
    hold_out = arguments.split == "validation"
    text = ""
    for arena in [ARENAS[arguments.arena]] if arguments.arena else ARENAS.values():
        policies = []
        for seed in dict.fromkeys(arguments.seeds):
            path = _policy_path(arguments.out, arena, seed, hold_out)
            if not path.exists():
                _train_policy(arena, seed, hold_out, arguments)
            policies.append(_policy_agents(arena, path, f"PPO seed {seed}"))
        trained = [agent for kind in zip(*policies, strict=True) for agent in kind]
        text += _rank(arena, [*leaderboard.baselines(arena), *trained], arguments.split, arguments.out)
    (arguments.out / "leaderboard.md").write_text(text.removesuffix("\n"), encoding="utf-8")


def _validate(arguments: argparse.Namespace) -> None:
    for path in arguments.files:
        print(f"{path}: {leaderboard.validate_states(path)} states are valid")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m nestsmith.agents", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    train = commands.add_parser("train", help="train MaskablePPO, and save the policy")
    evaluate = commands.add_parser("evaluate", help="play a saved policy with no search")
    rank = commands.add_parser("leaderboard", help="train the policies that are missing, and rank all agents")
    validate = commands.add_parser("validate", help="replay a leaderboard's state CSVs")
    for command, run in (train, _train), (evaluate, _evaluate), (rank, _leaderboard), (validate, _validate):
        command.set_defaults(run=run)

    seed = whole_number(0, 2**31)
    for command in train, evaluate:
        command.add_argument("arena", choices=ARENAS)
    train.add_argument("--seed", type=seed, default=0)
    train.add_argument("--hold-out", action="store_true", help="do not train on the validation kernels")
    evaluate.add_argument("policy", type=Path)
    rank.add_argument("arena", choices=ARENAS, nargs="?", help="default: both")
    rank.add_argument("--seeds", type=seed, nargs="*", default=[0, 1, 2], help="none for baselines alone")
    validate.add_argument("files", type=Path, nargs="+")
    for command in train, rank:
        command.add_argument("--steps", type=whole_number(1, 10**12), help="of each training")
    for command in evaluate, rank:
        command.add_argument("--split", choices=["test", "validation"], default="test")
    for command in train, evaluate, rank:
        command.add_argument("--out", type=Path, default=Path("build/agents"), help="default: %(default)s")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except (Error, OSError, UnicodeDecodeError) as error:
        print(f"nestsmith.agents: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
