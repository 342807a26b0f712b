"""The one harness: checks and times every entry of a case on the same arrays, in a process of its own."""

import ctypes
import math
import multiprocessing
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from multiprocessing.context import ForkServerContext
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

import nestsmith
from nestsmith import tree

from .cases import BenchmarkError, Case, kernel_of
from .checking import allowed_roundings, difference
from .entries import COMPILERS, Entry
from .tvm_peer import tvm_call

TURN_SECONDS = 0.006
# An entry that has run this long takes more turns only while it is the fastest of its side.
ENOUGH_SECONDS = 0.2
PAGE = 4096
# Arrays start five cache lines apart within a page, so that equal subscripts do not share a cache set.
STAGGER = 5 * 64
# Like the native back end, a peer that allocates gets huge pages, and keeps them from one call to the next.
MALLOC_SETTINGS = f"glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold={2**40}"


@dataclass(frozen=True)
class Rules:
    threads: int = 1
    turns: int = 7
    call_limit: float = 60  # in seconds


def placed(array: NDArray[Any], position: int) -> NDArray[Any]:
    memory = np.empty(array.nbytes + PAGE, np.uint8)
    start = (position * STAGGER - memory.ctypes.data) % PAGE
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


class Arena:
    """The arrays of a case, and what the untransformed kernel leaves in them."""

    def __init__(self, kernel: nestsmith.Kernel) -> None:
        self.kernel = kernel
        self.roles = [argument.role for argument in kernel.arguments]
        seeded = list(kernel.seeded_arguments().values())
        self.arrays = [placed(array, i) for i, array in enumerate(seeded)]
        self.first = [
            self.arrays[i] if self.roles[i] == "in" else placed(array, len(seeded) + i)
            for i, array in enumerate(seeded)
        ]
        addresses = [array.ctypes.data for array in self.arrays + self.first]
        self.pointers = (ctypes.c_void_p * len(addresses))(*addresses)
        nestsmith.compile(kernel)(*self.arrays)
        self.wanted = {i: array.copy() for i, array in enumerate(self.arrays) if self.roles[i] != "in"}

    def restore(self, *roles: str) -> None:
        for role, array, first in zip(self.roles, self.arrays, self.first, strict=True):
            if role in roles:
                array[...] = first

    def mistake(self, entry: Entry) -> str | None:
        roundings = allowed_roundings(
            self.kernel, has_own_library=entry.peer in (*COMPILERS, "halide", "tvm")
        )
        for i, wanted in self.wanted.items():
            if found := difference(self.arrays[i], wanted, roundings):
                return f"{self.kernel.arguments[i].name}: {found}"
        return None

    def calls(self, entry: Entry, threads: int) -> tuple[Callable[[], object], Callable[[], object]]:
        """The entry's call, and one by the same route that does nothing."""
        if entry.library is not None and entry.peer == "tvm":
            read = [array for array, role in zip(self.first, self.roles, strict=True) if role != "out"]
            return tvm_call(entry.library, read + [self.arrays[i] for i in self.wanted]), lambda: None
        if entry.library is not None:
            return partial(ctypes.CDLL(str(entry.library)).run, self.pointers), partial(
                ctypes.CDLL(None).labs, self.pointers
            )
        tuned = nestsmith.compile(self.kernel.transform(entry.steps), threads=threads)
        return partial(tuned, *self.arrays), partial(
            nestsmith.compile(tree.with_body(self.kernel, [])), *self.arrays
        )


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def wait_for_idle_threads() -> None:
    """A thread pool spins for a while after its work, which would slow the next entry."""
    for _ in range(300):
        others = time.process_time() - time.thread_time()
        # A running thread's time is brought up to date only at each tick of the scheduler.
        time.sleep(0.005)
        if time.process_time() - time.thread_time() - others < 1e-4:
            return


class Runner:
    def __init__(self, entry: Entry, arena: Arena, threads: int) -> None:
        self.entry, self.arena = entry, arena
        self.call, empty_call = arena.calls(entry, threads)
        self.overhead = min(seconds_of(empty_call) for _ in range(200))
        self.least, self.spent = math.inf, 0.0

    def check(self) -> None:
        self.arena.restore("out", "inout")
        start = time.perf_counter()
        code = self.call()
        self.least = self.spent = time.perf_counter() - start
        if self.entry.library is not None and code:
            self.entry.status, self.entry.detail = "failed", f"it returned {code}"
        elif mistake := self.arena.mistake(self.entry):
            self.entry.status, self.entry.detail = "wrong", mistake

    def take_turn(self) -> None:
        end = time.perf_counter() + TURN_SECONDS
        while time.perf_counter() < end:
            self.arena.restore("inout")
            seconds = seconds_of(self.call)
            self.least, self.spent = min(self.least, seconds), self.spent + seconds


def contest(case: Case, entries: list[Entry], rules: Rules, parent: Connection) -> None:
    """Sends the position of each entry before it runs, and at last the entries with their results."""
    for variable in ("OMP_NUM_THREADS", "HL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TVM_NUM_THREADS"):
        os.environ[variable] = str(rules.threads)
    os.environ["TVM_BIND_THREADS"] = "0"  # else it pins this thread, for the other entries too
    # These can make OpenBLAS choose slower code than the processor allows.
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    try:
        arena = Arena(kernel_of(case))
    except nestsmith.Error as error:
        parent.send(str(error))
        return

    def announce(position: int) -> None:
        if rules.threads > 1:
            wait_for_idle_threads()
        parent.send(position)

    runners = {}
    for position, entry in enumerate(entries):
        if entry.status == "ok":
            announce(position)
            try:
                runners[position] = Runner(entry, arena, rules.threads)
                runners[position].check()
            except (nestsmith.Error, OSError) as error:
                entry.status, entry.detail = "failed", str(error)
    runners = {position: runner for position, runner in runners.items() if runner.entry.status == "ok"}
    for turn in range(rules.turns):
        for position, runner in runners.items():
            leader = min(other.least for other in runners.values() if other.entry.side == runner.entry.side)
            # A first call pays for page faults, so it rules out only an entry that is far behind.
            if runner.spent < ENOUGH_SECONDS or runner.least <= leader * (2 if turn == 0 else 1):
                announce(position)
                runner.take_turn()
    for runner in runners.values():
        runner.entry.seconds = max(runner.least - runner.overhead, 1e-9)
    parent.send(entries)


def child_context() -> ForkServerContext:
    """Children are forked from a server, which alone has the settings for malloc, and has started no pool."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with patch.dict(os.environ, GLIBC_TUNABLES=MALLOC_SETTINGS):
        forkserver.ensure_running()
    return context


def timed(case: Case, entries: list[Entry], rules: Rules) -> list[Entry]:
    """An entry that crashes or hangs is marked, and the contest starts again without it."""
    context = child_context()
    while True:
        receiver, sender = context.Pipe(duplex=False)
        child = context.Process(target=contest, args=(case, entries, rules, sender))
        child.start()
        sender.close()
        running = None
        try:
            while receiver.poll(rules.call_limit):
                match receiver.recv():
                    case list(results):
                        return results
                    case str(error):
                        raise BenchmarkError(f"{case.label}: {error}")
                    case position:
                        running = entries[position]
            status, detail = "timeout", f"a call took over {rules.call_limit:g} s"
        except EOFError:
            child.join()
            status, detail = "failed", f"it died with exit code {child.exitcode}"
        finally:
            child.kill()
            child.join()
            receiver.close()
        if running is None:
            raise BenchmarkError(f"{case.label}: the untransformed kernel did not run: {detail}")
        running.status, running.detail = status, detail
