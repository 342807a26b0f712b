"""Steps per second in nestsmith/Schedule-v0, and resident memory over a long run.

A policy picks uniformly among the allowed actions, with action_masks() at each step, on every small built-in
kernel, with the cache off. The rates count all the time: resets, masks, the policy and Gymnasium's wrappers.
"""

import argparse
import random
import resource
import statistics
import time
from pathlib import Path

import gymnasium

import nestsmith

DATASET = "small-v0"


class Player:
    def __init__(self, benchmark, reward_space, cache):
        self.env = gymnasium.make(
            "nestsmith/Schedule-v0", benchmark=benchmark, reward_space=reward_space, cache=cache
        )
        self.env.reset(seed=1)
        self.random = random.Random(1)
        self.steps = self.changes = self.errors = 0

    def play(self, steps):
        env = self.env
        for _ in range(steps):
            action = self.random.choice(env.action_masks().nonzero()[0])
            _, _, terminated, truncated, info = env.step(action)
            self.changes += not info["action_had_no_effect"]
            self.errors += "error_type" in info
            if terminated or truncated:
                env.reset()
        self.steps += steps


def time_kernels(uris, reward_space, steps, clock):
    """Gives each kernel's rate, and prints a summary."""
    rates, players = {}, []
    for uri in uris:
        players.append(player := Player(uri, reward_space, cache=False))
        start = clock()
        player.play(steps)
        rates[uri] = steps / (clock() - start)
    total = steps * len(uris)
    print(
        f"{reward_space}: {statistics.harmonic_mean(rates.values()):,.0f} steps/s over {total:,} steps "
        f"(median kernel {statistics.median(rates.values()):,.0f}, slowest {min(rates.values()):,.0f}); "
        f"{sum(player.changes for player in players) / total:.1%} changed the kernel, "
        f"and {sum(player.errors for player in players)} ended in an error",
        flush=True,
    )
    return rates


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def watch_memory(steps, reward_space):
    # With the cache on, as in training, since it is what could grow.
    player = Player(DATASET, reward_space, cache=True)
    print(f"\nResident memory with {reward_space}:")
    for _ in range(10):
        player.play(steps // 10)
        print(f"{player.steps:12,} steps {resident_megabytes():8.1f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("kernels", nargs="*", default=list(nestsmith.Dataset.named(DATASET).benchmark_uris()))
    parser.add_argument(
        "--static-steps", type=int, default=2000, help="on each kernel, with IrInstructionCount"
    )
    parser.add_argument("--measured-steps", type=int, default=400, help="on each kernel, with Runtime")
    parser.add_argument("--memory-steps", type=int, default=1_000_000, help="0 skips a part")
    parser.add_argument(
        "--memory-reward", default="IrInstructionCount", help="the reward while memory is watched"
    )
    parser.add_argument(
        "--cpu-time", action="store_true", help="count this thread's time alone, on a busy machine"
    )
    options = parser.parse_args()

    clock = time.thread_time if options.cpu_time else time.perf_counter
    steps = {"IrInstructionCount": options.static_steps, "Runtime": options.measured_steps}
    rates = {
        space: time_kernels(options.kernels, space, count, clock) for space, count in steps.items() if count
    }
    if rates:
        print(f"\n{'steps/s':20}" + "".join(f"{space:>20}" for space in rates))
        for uri in options.kernels:
            print(f"{uri.rpartition('/')[2]:20}" + "".join(f"{each[uri]:20,.0f}" for each in rates.values()))
    if options.memory_steps:
        watch_memory(options.memory_steps, options.memory_reward)


if __name__ == "__main__":
    main()
