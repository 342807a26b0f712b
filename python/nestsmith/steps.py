"""Steps of your own, for fuzz(steps=...)."""

import functools
import inspect
import io
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from nestsmith import tree
from nestsmith._core import Kernel
from nestsmith.errors import Error, InvalidKernel, Refused

Rewritten: TypeAlias = Kernel | str | None
StepFunction: TypeAlias = Callable[[Kernel], Rewritten] | Callable[[Kernel, str], Rewritten]
LoopFunction: TypeAlias = Callable[[tree.Loop], "Iterable[tree.Statement] | tree.Statement | None"]

_SHOWN_FRAMES = 12


class Step:
    """Calling it calls the function, so that a finding can be followed in a debugger."""

    def __init__(self, name: str, function: Callable[..., Rewritten], *, takes_loop: bool) -> None:
        self.name = name
        self.function = function
        self.takes_loop = takes_loop

    def __repr__(self) -> str:
        return f"<Step {self.name}{' L' if self.takes_loop else ''}>"

    def __call__(self, kernel: Kernel, *loop: str) -> Rewritten:
        return self.function(kernel, *loop)

    def attempt(self, kernel: Kernel, loop: str) -> tuple[str, Kernel | bytes]:
        """For the fuzzer: "kernel", "text", "declined" or a kind of finding, with the kernel or the text."""
        try:
            result = self(kernel, loop) if self.takes_loop else self(kernel)
        except Refused as refusal:
            return "declined", _encoded(refusal.reason)
        except BaseException as exception:  # sys.exit() too, which must not end a worker quietly
            return _kind_of(exception), _encoded(_described(exception))
        finally:
            flush_output()
        if isinstance(result, Kernel):
            return "kernel", result
        if isinstance(result, str):
            return "text", _encoded(result)
        if result is None:
            return "declined", b"it declined"
        return "invalid-kernel", _encoded(
            f"it returned a {type(result).__name__}, not a Kernel, its text or None"
        )


def step(function: StepFunction, *, name: str | None = None) -> Step:
    """Makes a step of a function of a kernel, or of a kernel and the name of any one of its loops.

    It returns the new kernel or its text. It declines by returning None or raising Refused, as a refused
    built-in step does. Any other exception is a finding.
    """
    signature = inspect.signature(function)
    for count in (1, 2):
        with suppress(TypeError):
            signature.bind(*[None] * count)
            return Step(name or _name_of(function), function, takes_loop=count == 2)
    raise TypeError(f"a step takes a kernel, or a kernel and a loop's name, not {signature}")


def loop_step(function: LoopFunction, *, name: str | None = None) -> Step:
    """Makes a step of a function of any one tree.Loop, which returns what takes the loop's place, or None."""
    return Step(
        name or _name_of(function), functools.partial(tree.rewrite_loop, rewrite=function), takes_loop=True
    )


StepsLike: TypeAlias = Step | StepFunction | Iterable[Step | StepFunction]


def as_steps(steps: StepsLike) -> list[Step]:
    if isinstance(steps, str):
        raise TypeError("steps must be functions, not a script")
    return [
        it if isinstance(it, Step) else step(it) for it in (steps if isinstance(steps, Iterable) else [steps])
    ]


def flush_output() -> None:
    """Before a fork, or a child would print it again; and after a step, as a child ends without a flush."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def write_output_by_lines() -> None:
    """So that a step that crashes or hangs has printed all that led up to that."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.closed:
            stream.reconfigure(line_buffering=True)


def _name_of(function: Callable[..., object]) -> str:
    name: str = getattr(function, "__name__", "")
    if not name.isidentifier():
        raise Error(f"{function!r} has no name for its step: give it one, as in step(function, name='mine')")
    return name


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _kind_of(exception: BaseException) -> str:
    if isinstance(exception, InvalidKernel):
        return "invalid-kernel"
    return "out-of-memory" if isinstance(exception, MemoryError) else "crash"


def _described(exception: BaseException) -> str:
    """The exception first, as summaries show one line; then the user's innermost frames."""
    ours = Path(__file__).parent
    frames = [it for it in traceback.extract_tb(exception.__traceback__) if Path(it.filename).parent != ours]
    lines = [*traceback.format_exception_only(exception), *traceback.format_list(frames[-_SHOWN_FRAMES:])]
    return "".join(lines).rstrip()
