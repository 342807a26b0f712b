"""Times tuned kernels beside compilers, autoschedulers and OpenBLAS, and checks every result."""

import argparse
import sys
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from pathlib import Path

import nestsmith

from . import report
from .cases import (
    SIZE_CLASSES,
    BenchmarkError,
    Case,
    blas_cases,
    builtin_cases,
    folder_cases,
    kernel_of,
    relax,
)
from .compilers import compiler_entries, emitted_entry, openblas_entry
from .entries import COMPILERS, EMITTED, OURS, PEERS, Entry
from .halide_peer import halide_entries
from .results import Results, Row
from .store import Store
from .timing import Rules, timed
from .tuning import StoredScripts, Tuner
from .tvm_peer import tvm_entry

DEFAULT_PEERS = (OURS, *COMPILERS, "halide", "openblas")


def names_from(known: Collection[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        for name in text.split(","):
            if name not in known:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(known)}")
        return text.split(",")

    return names


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.peers", description=__doc__)
    add = parser.add_argument
    add("action", nargs="?", choices=["run", "compile", "report"], default="run", help="default: run")
    add("--kernel", default="*", metavar="A,B*", help="only these kernels")
    add("--size", type=names_from(SIZE_CLASSES), default=SIZE_CLASSES, help=f"of {','.join(SIZE_CLASSES)}")
    add("--peer", type=names_from(PEERS), default=DEFAULT_PEERS, help=f"default: {','.join(DEFAULT_PEERS)}")
    add("--also", type=names_from(PEERS), default=[], help="more peers: tvm,emitted-gcc,emitted-clang")
    add("--threads", type=count, default=1, help="for every peer (default: 1)")
    add("--relaxed", action="store_true", help="mark each kernel that has floats relaxed, for every peer")
    add("--folder", type=Path, help="these .nest files, and not the built-in kernels")
    add("--time", default="10s", help="for tuning each case (default: 10s)")
    add("--tvm-trials", type=count, default=256, metavar="N", help="for each case (default: 256)")
    add("--steps", type=Path, metavar="FOLDER", help="take our scripts from here, and do not tune")
    add("--program", type=Path, default=Path("build/nestsmith"), help="the tuner (default: build/nestsmith)")
    add(
        "--out", type=Path, default=Path("build/peers"), help="for results and scripts (default: build/peers)"
    )
    add("--again", action="store_true", help="also run the cases that have results")
    add("--turns", type=count, default=Rules.turns, help=f"of each entry (default: {Rules.turns})")
    add("--cache", type=Path, default=Path(".cache/peers"), help="for compiled peers (default: .cache/peers)")
    add("--compile-limit", type=count, default=60, metavar="SECONDS", help="of CPU time (default: 60)")
    add(
        "--docs",
        type=Path,
        metavar="FOLDER",
        help="where `report` writes the table and plot (default: --out)",
    )
    return parser.parse_args(words)


def chosen_cases(options: argparse.Namespace) -> list[Case]:
    cases = list(folder_cases(options.folder)) if options.folder else [*builtin_cases(), *blas_cases()]
    patterns = options.kernel.split(",")
    for pattern in patterns:
        if not any(fnmatchcase(case.name, pattern) for case in cases):
            raise BenchmarkError(f"no kernel is called '{pattern}'")
    cases = [case for case in cases if any(fnmatchcase(case.name, pattern) for pattern in patterns)]
    cases = [case for case in cases if case.size_class in options.size]
    if not cases:
        raise BenchmarkError(f"none of those kernels has sizes of class {' or '.join(options.size)}")
    return [relax(case) for case in cases] if options.relaxed else cases


def peers_of(case: Case, options: argparse.Namespace) -> list[str]:
    rivals = ["openblas"] if case.size_class == "blas" else [peer for peer in PEERS if peer != "openblas"]
    return [
        peer for peer in PEERS if peer in (*options.peer, *options.also) and peer in (OURS, *EMITTED, *rivals)
    ]


def rival_entries(case: Case, options: argparse.Namespace, store: Store) -> list[Entry]:
    entries = []
    for peer in peers_of(case, options):
        if peer in COMPILERS:
            entries += compiler_entries(peer, kernel_of(case), options.threads, store)
        elif peer == "halide":
            entries += halide_entries(case, options.threads, store)
        elif peer == "tvm":
            entries.append(tvm_entry(case, options.threads, options.tvm_trials, store))
        elif peer == "openblas":
            entries.append(openblas_entry(kernel_of(case), store))
    return entries


def own_entries(case: Case, options: argparse.Namespace, store: Store) -> list[Entry]:
    emitted = [peer for peer in peers_of(case, options) if peer in EMITTED]
    if not emitted and OURS not in peers_of(case, options):
        return []
    source = (
        StoredScripts(options.steps)
        if options.steps
        else Tuner(options.program, options.time, options.out / "steps")
    )
    ours = source.entry(case, options.threads)
    try:
        tuned = kernel_of(case).transform(ours.steps)
    except nestsmith.Error as error:
        ours.status, ours.detail = "failed", str(error)
    if ours.status != "ok":
        return [ours]
    return [ours, *(emitted_entry(peer, tuned, options.threads, store) for peer in emitted)]


def has_run(case: Case, row: Row | None, peers: list[str]) -> bool:
    return row is not None and row.sizes == dict(case.sizes) and {it.peer for it in row.entries} >= set(peers)


def run(options: argparse.Namespace, results: Results, store: Store) -> None:
    if options.steps and not options.steps.is_dir():
        raise BenchmarkError(f"there is no folder {options.steps}")
    for case in chosen_cases(options):
        peers = peers_of(case, options)
        if not peers or (has_run(case, results.row_of(case, options.threads), peers) and not options.again):
            continue
        entries = rival_entries(case, options, store) + own_entries(case, options, store)
        row = Row.of(case, options.threads, timed(case, entries, Rules(options.threads, options.turns)))
        results.add(row)
        print(report.progress_line(row), file=sys.stderr)
        print_mishaps(case, row.entries)


def print_mishaps(case: Case, entries: list[Entry]) -> None:
    for entry in entries:
        if entry.status not in ("ok", "inexpressible"):
            print(f"  {case.label}: {entry.name}: {entry.status}: {entry.detail}", file=sys.stderr)


def write_report(results: Results, folder: Path) -> None:
    if not results.rows:
        raise BenchmarkError(f"there are no results in {results.path}")
    report.write_page(results.rows.values(), folder)
    print(report.summary(results.rows.values()))


def main(words: list[str]) -> int:
    options = parse_arguments(words)
    store = Store(options.cache, options.compile_limit)
    try:
        if options.action == "compile":
            for case in chosen_cases(options):
                print(case.label, file=sys.stderr)
                print_mishaps(case, rival_entries(case, options, store))
            return 0
        results = Results(options.out / "results.json")
        if options.action == "run":
            run(options, results, store)
        write_report(results, options.docs or options.out)
    except (BenchmarkError, nestsmith.Error, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("stopped; the same command goes on from here", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
