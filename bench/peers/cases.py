"""What is timed: kernels, each at given sizes."""

import functools
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import nestsmith

HERE = Path(__file__).parent
SIZE_CLASSES = ("cache", "large", "real", "blas")
BLAS_SIDES = (256, 512, 1000)


class BenchmarkError(Exception):
    pass


@dataclass(frozen=True)
class Case:
    name: str
    size_class: str
    source: str  # a built-in kernel's name, or a file
    sizes: tuple[tuple[str, int], ...]
    relaxed: bool = False

    @property
    def label(self) -> str:
        size = str(self.sizes[0][1]) if self.size_class == "blas" else self.size_class
        return f"{self.name}.{size}" + (".relaxed" if self.relaxed else "")

    @property
    def is_builtin(self) -> bool:
        return self.source == self.name

    @property
    def is_imported(self) -> bool:
        return self.source.endswith(".c")

    def command_line(self) -> list[str]:
        """How the program is told of this kernel."""
        words = [self.source, *(["--function", self.name] if self.is_imported else [])]
        for name, value in self.sizes:
            words += ["--size", f"{name}={value}"]
        return words + (["--relaxed"] if self.relaxed else [])


@functools.cache
def kernel_of(case: Case) -> nestsmith.Kernel:
    if case.is_imported:
        kernel = nestsmith.import_c(case.source, case.name, sizes=dict(case.sizes)).kernel
    else:
        kernel = nestsmith.load(case.source, **dict(case.sizes))
    return kernel.relaxed() if case.relaxed else kernel


def has_floats(kernel: nestsmith.Kernel) -> bool:
    return re.search(r"\bf(32|64)\b", str(kernel)) is not None


def relax(case: Case) -> Case:
    """A kernel without floats stays as it is."""
    return replace(case, relaxed=has_floats(kernel_of(case)))


def parse_sizes(text: str) -> tuple[tuple[str, int], ...]:
    return tuple((name, int(value)) for name, value in re.findall(r"(\w+) *= *(\d+)", text))


def builtin_cases() -> Iterator[Case]:
    table = tomllib.loads((HERE / "sizes.toml").read_text())
    for kernel in nestsmith.list_kernels():
        if kernel.name not in table:
            raise BenchmarkError(f"{HERE / 'sizes.toml'} has no sizes for {kernel.name}")
        for size_class, text in table[kernel.name].items():
            sizes = tuple(kernel.real_sizes.items()) if text == "real" else parse_sizes(text)
            yield Case(kernel.name, size_class, kernel.name, sizes)


def blas_cases() -> Iterator[Case]:
    for name in ("matmul", "matmul_f64"):
        for side in BLAS_SIDES:
            sizes = tuple((size, side) for size in "MNK")
            yield Case(name, "blas", name, sizes, relaxed=True)
            yield Case(f"flat_{name}", "blas", str(HERE / "flat_matmul.c"), sizes, relaxed=True)


def folder_cases(folder: Path) -> Iterator[Case]:
    """A case for each comment such as `# large sizes: M = 512, N = 512`."""
    files = sorted(folder.glob("*.nest"))
    if not files:
        raise BenchmarkError(f"there is no .nest file in {folder}")
    for file in files:
        comments = re.findall(r"^# (cache|large|real) sizes:(.*)", file.read_text("utf-8-sig"), re.MULTILINE)
        if not comments:
            raise BenchmarkError(f"{file} needs a comment such as '# real sizes: N = 1000'")
        for size_class, text in comments:
            yield Case(file.stem, size_class, str(file.resolve()), parse_sizes(text))
