"""Benchmarks, and the datasets that list them."""

from __future__ import annotations

import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator
from functools import total_ordering
from typing import Any, Self, TypeAlias
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from nestsmith import _core
from nestsmith._core import Kernel
from nestsmith.errors import BenchmarkFileNotFound, BenchmarkInitError, Error, NotFound
from nestsmith.kernel import KernelLike, Path, as_kernel, is_kernel_text

# A benchmark, its URI, or whatever stands for a kernel.
BenchmarkLike: TypeAlias = "Benchmark | KernelLike"


class BenchmarkUri(str):
    """scheme://dataset/path?params#fragment"""

    @classmethod
    def from_string(cls, uri: str) -> Self:
        return cls(uri if "://" in uri else f"benchmark://{uri}")

    @property
    def scheme(self) -> str:
        return urlsplit(self).scheme

    @property
    def dataset(self) -> str:
        return urlsplit(self).netloc

    @property
    def path(self) -> str:
        return unquote(urlsplit(self).path)

    @property
    def params(self) -> dict[str, list[str]]:
        return parse_qs(urlsplit(self).query)

    @property
    def fragment(self) -> str:
        return urlsplit(self).fragment


@total_ordering
class Benchmark:
    """A kernel that episodes start from. It equals its URI."""

    def __init__(self, core: _core.Benchmark) -> None:
        self.core = core

    @classmethod
    def from_kernel(cls, kernel: KernelLike, uri: str | None = None) -> Self:
        """For a kernel that is in no file. The default URI depends on the kernel's text alone."""
        kernel = as_kernel(kernel)
        digest = hashlib.sha256(str(kernel).encode()).hexdigest()[:12]
        return cls(_core.Benchmark(uri or f"benchmark://user-v0/{kernel.name}-{digest}", kernel))

    @property
    def uri(self) -> BenchmarkUri:
        return BenchmarkUri(self.core.uri)

    @property
    def kernel(self) -> Kernel:
        return self.core.kernel

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Benchmark | str) and str(self) == str(other)

    def __lt__(self, other: Benchmark | str) -> bool:
        return str(self) < str(other)

    def __hash__(self) -> int:
        return hash(self.core.uri)

    def __repr__(self) -> str:
        return self.core.uri

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_kernel, (self.kernel, self.core.uri)


def as_benchmark(benchmark: BenchmarkLike) -> Benchmark:
    if isinstance(benchmark, Benchmark):
        return benchmark
    if isinstance(benchmark, Kernel) or is_kernel_text(benchmark):
        return Benchmark.from_kernel(benchmark)
    name = os.fspath(benchmark)
    try:
        return Benchmark(_core.find_benchmark(name))
    except Error as error:
        raise _kind_of_failure(name)(str(error)) from None


def _kind_of_failure(name: str) -> type[Error]:
    path = BenchmarkUri(name).path if name.startswith("file://") else name
    if os.path.exists(path):
        return BenchmarkInitError
    return BenchmarkFileNotFound if name.startswith("file://") or name.endswith(".nest") else NotFound


def _generator(random_state: np.random.Generator | None) -> np.random.Generator:
    return np.random.default_rng() if random_state is None else random_state


class Dataset:
    """Iterating gives its benchmarks. As in CompilerGym, an unbounded one has the size 0."""

    deprecated = False
    installed = True

    def __init__(self, core: _core.Dataset, paths: list[str] | None = None) -> None:
        self._core = core
        self._paths = paths
        self.name = core.name
        self.description = core.description
        self.license = core.license
        self.version = core.version
        self.validatable = "Yes" if core.validatable else "No"
        self.size = core.size or 0

    @classmethod
    def named(cls, name: str) -> Self:
        try:
            return cls(_core.dataset_named(name))
        except Error as error:
            raise NotFound(str(error)) from None

    @classmethod
    def from_files(cls, *paths: Path) -> Self:
        """Those files, and every .nest file below those folders."""
        absolute = [os.path.abspath(path) for path in paths]
        return cls(_core.dataset_of_files(absolute), absolute)

    def benchmark_uris(self) -> Iterator[str]:
        return map(self._core.benchmark_uri, range(self.size) if self.size else itertools.count())

    def benchmarks(self) -> Iterator[Benchmark]:
        return map(as_benchmark, self.benchmark_uris())

    def benchmark(self, uri: str) -> Benchmark:
        try:
            return Benchmark(self._core.benchmark(uri))
        except Error as error:
            raise NotFound(str(error)) from None

    def random_benchmark(self, random_state: np.random.Generator | None = None) -> Benchmark:
        return Benchmark(self._core.random_benchmark(int(_generator(random_state).integers(2**63))))

    __iter__ = benchmarks
    __getitem__ = benchmark

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset | str) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return (self.from_files, tuple(self._paths)) if self._paths else (self.named, (self.name,))


class Datasets:
    """The built-in datasets, by "benchmark://small-v0" or "small-v0", and any that are assigned."""

    def __init__(self) -> None:
        self._datasets = {core.name: Dataset(core) for core in _core.datasets()}

    def datasets(self) -> Iterator[Dataset]:
        return iter(self._datasets.values())

    def dataset(self, name: str) -> Dataset:
        return self._datasets.get(name) or Dataset.named(name)

    __iter__ = datasets
    __getitem__ = dataset

    def __setitem__(self, name: str, dataset: Dataset) -> None:
        self._datasets[name] = dataset

    def __contains__(self, name: str) -> bool:
        try:
            return bool(self[name])
        except NotFound:
            return False

    def __len__(self) -> int:
        return len(self._datasets)

    @property
    def size(self) -> int:
        return len(self)

    def benchmark_uris(self) -> Iterator[str]:
        """From each dataset in turn. It never ends, since one of them does not."""
        rounds: Iterable[tuple[str | None, ...]] = itertools.zip_longest(
            *(each.benchmark_uris() for each in self)
        )
        return (uri for uris in rounds for uri in uris if uri)

    def benchmarks(self) -> Iterator[Benchmark]:
        return map(as_benchmark, self.benchmark_uris())

    def benchmark(self, uri: BenchmarkLike) -> Benchmark:
        return as_benchmark(uri)

    def random_benchmark(self, random_state: np.random.Generator | None = None) -> Benchmark:
        """From a dataset that is drawn first."""
        generator = _generator(random_state)
        return list(self)[generator.integers(len(self))].random_benchmark(generator)
