"""Plants faults in Nestsmith one at a time, and measures how soon the default campaign finds each."""

import argparse
import json
import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from catalog import BenchmarkError, Fault, load_faults, selected
from hunt import Rules, hunt
from programs import build_programs, program_with
from score import HEADER, FaultScore, totals, totals_text
from witness import witness_holds


def seed_list(text: str) -> list[int]:
    return [int(seed) for seed in text.split(",")]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 bench/faults", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="faults, areas or sets (default: all)")
    add("--seeds", type=seed_list, default=[1], metavar="S,S", help="a campaign for each (default: 1)")
    add("--limit", type=float, default=60, metavar="SECONDS", help="CPU time to find one in (default: 60)")
    add(
        "--follow", type=int, default=5000, metavar="N", help="further cases, to count groups (default: 5000)"
    )
    add("--flags", type=shlex.split, default=[], help="more for `nestsmith fuzz`, as in --flags='--prove 50'")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="faults at once")
    add("--json", action="store_true", help="print the result as JSON, and the table on standard error")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--list", action="store_true", help="describe the faults")
    mode("--build-only", action="store_true", help="make build/faults/NAME/nestsmith, and stop")
    mode("--witnesses", action="store_true", help="check that each witness fails with its fault alone")
    return parser.parse_args()


def check_witnesses(faults: list[Fault]) -> bool:
    all_hold = True
    for fault in faults:
        holds = not fault.kernel or witness_holds(fault)
        print(f"{fault.name:34}{'no witness' if not fault.kernel else 'holds' if holds else 'DOES NOT HOLD'}")
        all_hold &= holds
    return all_hold


def measure(faults: list[Fault], options: argparse.Namespace) -> None:
    rules = Rules(options.limit, options.follow, options.flags)
    table = sys.stderr if options.json else sys.stdout

    def score_of(fault: Fault) -> FaultScore:
        return FaultScore(fault, [hunt(program_with(fault), seed, rules) for seed in options.seeds])

    print(HEADER, file=table)
    sets: dict[str, list[FaultScore]] = {}
    with ThreadPoolExecutor(options.jobs) as pool:
        for score in pool.map(score_of, faults):
            print(score.row(), file=table, flush=True)
            sets.setdefault(score.fault.set, []).append(score)
    for name, scores in sets.items():
        print("\n" + totals_text(name, scores), file=table)
    if options.json:
        result = {
            name: totals(scores) | {"by_fault": {s.fault.name: list(map(asdict, s.hunts)) for s in scores}}
            for name, scores in sets.items()
        }
        print(json.dumps(result, indent=2))


def main() -> int:
    options = parse_arguments()
    faults = selected(load_faults(), options.names)
    if options.list:
        for fault in faults:
            print(f"{fault.name:34}{fault.set:10}{fault.area:12}{fault.models}")
        return 0
    build_programs(faults, options.jobs)
    if options.witnesses:
        return 0 if check_witnesses(faults) else 1
    if not options.build_only:
        measure(faults, options)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchmarkError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
