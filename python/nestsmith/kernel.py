"""Reading, transforming and compiling kernels."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from nestsmith import _core
from nestsmith._core import CompiledKernel, Kernel
from nestsmith.errors import Error

Path: TypeAlias = str | os.PathLike[str]
# A kernel, its text, a file, or the name of a built-in one.
KernelLike: TypeAlias = Kernel | Path


class Argument(NamedTuple):
    name: str
    role: str  # "in", "out" or "inout"
    dtype: str  # as NumPy names it
    shape: tuple[int, ...]  # at the kernel's sizes


class KernelInfo(NamedTuple):
    name: str
    summary: str
    sizes: dict[str, int]
    real_sizes: dict[str, int]  # worth timing


class StepInfo(NamedTuple):
    name: str
    summary: str
    usage: str


class FeatureInfo(NamedTuple):
    name: str
    summary: str


class _Imported(NamedTuple):
    kernel: Kernel
    notes: list[str]  # what was taken for granted
    initial_values: dict[str, list[float]]  # the cells of arguments that have constant initializers


class ImportedKernel(_Imported):
    _drop_in: Callable[[str, bool], str]

    def drop_in(self, steps: str = "", *, relaxed: bool = False) -> str:
        """The C file, in which the imported code first tries the kernel after these steps."""
        return self._drop_in(steps, relaxed)


def parse(text: str) -> Kernel:
    """Reads a kernel from its text. An Error gives the line and the column."""
    return _core.parse(text)


def load(path_or_name: Path, /, **sizes: int) -> Kernel:
    """Reads a .nest file, a built-in kernel or a C file's one function, and sets any sizes."""
    if not _core.is_c_file(os.fspath(path_or_name)):
        return _core.load(os.fspath(path_or_name)).with_sizes(**sizes)
    imported = import_c(path_or_name, sizes=sizes)
    for note in imported.notes:
        logging.getLogger("nestsmith").warning(note)
    return imported.kernel


def import_c(
    path: Path,
    function: str = "",
    *,
    loop: int = 0,
    include: Path | Iterable[Path] = (),
    define: Mapping[str, object] | None = None,
    extent: Mapping[str, str | int] | None = None,
    fix: Mapping[str, int] | None = None,
    sizes: Mapping[str, int] | None = None,
) -> ImportedKernel:
    """Reads a C function, or the loop at a line. An Error names the line and the construct."""

    def settings(values: Mapping[str, object] | None) -> list[str]:
        return [f"{name}={value}" for name, value in (values or {}).items()]

    folders = [include] if isinstance(include, str | os.PathLike) else include
    kernel, notes, initial, drop_in = _core.import_c(
        os.fspath(path),
        function,
        loop,
        [os.fspath(folder) for folder in folders],
        settings(define),
        settings(extent),
        settings(fix),
        dict(sizes or {}),
    )
    values = json.loads(initial or "{}")
    cells = {name: [float(x) if isinstance(x, str) else x for x in row] for name, row in values.items()}
    imported = ImportedKernel(kernel, notes, cells)
    imported._drop_in = drop_in
    return imported


def is_kernel_text(value: object) -> bool:
    return isinstance(value, str) and "kernel" in value and "{" in value


def as_kernel(kernel: KernelLike) -> Kernel:
    if isinstance(kernel, Kernel):
        return kernel
    return parse(str(kernel)) if is_kernel_text(kernel) else load(kernel)


def checked_seed(seed: int) -> int:
    if not 0 <= seed < 2**64:
        raise Error(f"a seed must be from 0 to 2**64 - 1, not {seed}")
    return seed


def feature_list(features: str | Iterable[str]) -> str:
    return features if isinstance(features, str) else ",".join(features) or "none"


def generate(seed: int = 1, features: str | Iterable[str] = "all") -> Kernel:
    """One of the fuzzer's random kernels, with only the features "a,b", or with all but "-a,-b"."""
    return _core.generate(checked_seed(seed), feature_list(features))


def transform(kernel: KernelLike, steps: Path | Iterable[str]) -> Kernel:
    """Applies a script, a list of steps, or the script in a pathlib.Path. Raises Refused."""
    if isinstance(steps, os.PathLike):
        return _core.transform_by_file(as_kernel(kernel), os.fspath(steps))
    return as_kernel(kernel).transform(steps if isinstance(steps, str) else "\n".join(steps))


def random_steps(kernel: KernelLike, seed: int = 1, max_steps: int = _core.DEFAULT_MAX_STEPS) -> str:
    """A random script, every step of which applies."""
    return _core.random_steps(as_kernel(kernel), checked_seed(seed), max_steps)


def compile(kernel: KernelLike, *, backend: str = "native", threads: int = 1) -> CompiledKernel:
    """A function that runs the kernel on NumPy arrays, in place and without the GIL.

    It takes the kernel's arguments in order or by name, and returns those that the kernel writes. An `out`
    that is left out starts as zeros. Sizes follow from the shapes, or are given by name.
    `backend` is "native", "c", "halide" or "reference"; `threads` is the most that `parallel` loops use.
    """
    return CompiledKernel(as_kernel(kernel), backend, threads)


def list_kernels() -> list[KernelInfo]:
    """The built-in kernels."""
    return [KernelInfo(*row) for row in _core.builtin_kernels()]


def list_steps() -> list[StepInfo]:
    """The steps that scripts may use."""
    return [StepInfo(*row) for row in _core.steps()]


def list_features() -> list[FeatureInfo]:
    """What generated kernels may contain."""
    return [FeatureInfo(*row) for row in _core.features()]
