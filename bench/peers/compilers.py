"""The entries that are C: gcc, clang and Polly on textbook loops, OpenBLAS, and our own emitted C."""

import re
from functools import partial

import nestsmith

from .entries import Entry
from .formulas import TYPE_NAMES, calls_transcendentals
from .store import Store, library_entry
from .textbook import C_TYPES, textbook_c

PROGRAMS = {"gcc": "gcc", "clang": "clang-22", "polly": "clang-22"}
OPTIMIZE = ["-O3", "-march=native"]

# Neither errno nor a trap is part of a kernel's result, and without these `sqrt` and `?:` stay scalar.
UNOBSERVED = ["-fno-math-errno", "-fno-trapping-math"]
STRICT = ["-ffp-contract=off"]
RELAXED = ["-ffp-contract=fast", "-fassociative-math", "-fno-signed-zeros", "-freciprocal-math"]


def llvm(*options: str) -> list[str]:
    return [word for option in options for word in ("-mllvm", option)]


def variants(peer: str, threads: int, relaxed: bool) -> dict[str, list[str]]:
    """The flags of each way to use a compiler. The fastest one that is right stands for it."""
    found: dict[str, list[str]] = {"": []}
    if peer == "polly":
        found = {"": llvm("-polly"), "stripmine": llvm("-polly", "-polly-vectorizer=stripmine")}
    elif relaxed:
        # Only with this do they vectorize a float `min=` or `max=`.
        found["finite"] = ["-ffinite-math-only"]
    if threads > 1 and peer != "clang":
        parallel = [f"-ftree-parallelize-loops={threads}"] if peer == "gcc" else llvm("-polly-parallel")
        found |= {
            f"{name} parallel".strip(): [*flags, *parallel, "-l:libgomp.so.1"]
            for name, flags in found.items()
        }
    return found


def compiler_entries(peer: str, kernel: nestsmith.Kernel, threads: int, store: Store) -> list[Entry]:
    flags = [*OPTIMIZE, *UNOBSERVED, *(RELAXED if kernel.is_relaxed else STRICT), "-w"]
    if calls_transcendentals(kernel):
        # The two libraries have the same names for their vector functions: 4 ulp in glibc, and 1 in SLEEF.
        flags += [] if peer == "gcc" else ["-fveclib=libmvec"]
        flags += ["-lmvec" if kernel.is_relaxed else "-lsleefgnuabi"]
    source = textbook_c(kernel)
    return [
        library_entry(peer, name, partial(store.compiled, source, PROGRAMS[peer], [*flags, *more, "-lm"]))
        for name, more in variants(peer, threads, kernel.is_relaxed).items()
    ]


def openblas_entry(kernel: nestsmith.Kernel, store: Store) -> Entry:
    a, b, _ = kernel.arguments
    (m, k), n = a.shape, b.shape[1]
    source = f"""#include <cblas.h>
int run(void **arguments) {{
  cblas_{"s" if a.dtype == "float32" else "d"}gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, {m}, {n}, {k},
              1, arguments[0], {k}, arguments[1], {n}, 0, arguments[2], {n});
  return 0;
}}
"""
    return library_entry("openblas", "", partial(store.compiled, source, "gcc", ["-O2", "-lopenblas"]))


def emitted_entry(peer: str, tuned: nestsmith.Kernel, threads: int, store: Store) -> Entry:
    """The call goes through a volatile pointer, which hides the sizes as a separate build would."""
    passed = [str(value) for value in tuned.sizes.values()]
    for position, argument in enumerate(tuned.arguments):
        by_value = argument.role == "in" and not argument.shape
        passed.append(
            (f"*({C_TYPES[TYPE_NAMES[argument.dtype]]} *)" if by_value else "") + f"arguments[{position}]"
        )
    text = tuned.emit("c")
    function = re.findall(r"^int (\w+)\(", text, re.MULTILINE)[-1]
    source = f"""{text}
int run(void **arguments) {{
  __typeof__({function}) *volatile function = {function};
  return function({", ".join(passed)});
}}
"""
    flags = [*OPTIMIZE, *(["-fopenmp"] if threads > 1 else []), "-lsleef", "-lm"]
    return library_entry(
        peer, "", partial(store.compiled, source, PROGRAMS[peer.removeprefix("emitted-")], flags)
    )
