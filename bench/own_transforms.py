"""Prints how fast the user's own transforms are fuzzed: programs, and Python steps."""

import argparse
import shlex
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import nestsmith
from nestsmith import Kernel
from nestsmith.expr import maximum, minimum
from nestsmith.tree import Loop

ROOT = Path(__file__).parents[1]


def unchanged(kernel: Kernel) -> Kernel:
    return kernel


def simplified(kernel: Kernel) -> Kernel:
    return kernel.transform("simplify")


@nestsmith.loop_step
def cut(loop: Loop) -> list[Loop] | None:
    if not (loop.lo.is_pure and loop.hi.is_pure):  # the body might write to what a bound reads
        return None
    middle = maximum(loop.lo, minimum(loop.lo + 4, loop.hi))
    return [replace(loop, hi=middle), replace(loop, lo=middle)]


def command(*words: object) -> dict[str, Any]:
    return {"target": "nest:" + shlex.join(map(str, words))}


TRANSFORMS = {
    "nest:cat": command("cat"),
    "nest:nestsmith show - -e simplify": command(ROOT / "build/nestsmith", "show", "-", "-e", "simplify"),
    "nest:python -IS peel.py --mended": command(sys.executable, "-IS", ROOT / "examples/peel.py", "--mended"),
    "Python step, unchanged": {"steps": unchanged},
    "Python step, simplify": {"steps": simplified},
    "Python step, on the tree": {"steps": cut},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=float, default=5, help="seconds for each (default: 5)")
    seconds = parser.parse_args().time
    print(f"{'one job':36}{'cases':>8}{'per s':>8}{'per CPU s':>11}{'fired':>7}{'findings':>10}")
    for name, options in TRANSFORMS.items():
        with tempfile.TemporaryDirectory() as out:
            it = nestsmith.fuzz(time=seconds, jobs=1, out=out, **options)
        rates = f"{it.cases / it.seconds:8.0f}{it.cases / it.cpu_seconds:11.0f}"
        print(f"{name:36}{it.cases:8}{rates}{it.fired / it.cases:7.0%}{len(it.findings):10}", flush=True)
