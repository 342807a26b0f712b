#!/usr/bin/env python3
"""A transform for `nestsmith fuzz --target nest:examples/peel.py`. It needs nothing of Nestsmith's.

It peels the first iteration off the kernel's last loop, and has a fault: it takes for granted that there is a
first iteration. With --mended, it checks.
"""

import sys

DECLINED = 3


def peeled(lines: list[str], start: int, mended: bool) -> list[str]:
    indent, _, header = lines[start].partition("for ")
    end = lines.index(indent + "}", start)
    var, _, bounds = header.removesuffix(" {").partition(" in ")
    lo, _, hi = bounds.partition("..")
    for mark in (" vector ", " parallel", " independent"):
        hi = hi.partition(mark)[0]
    # A name that is declared again gets a suffix, but a label must not be repeated.
    body = [
        line.partition(": ")[2] if line.split()[0].endswith(":") else line for line in lines[start + 1 : end]
    ]
    return [
        *lines[:start],
        f"let peel_lo = i64({lo})",  # the body may write to what the bounds read
        f"let peel_hi = i64({hi})",
        "if peel_lo < peel_hi {" if mended else "if true {",
        f"let {var} = peel_lo",
        *body,
        "}",
        f"for {var} in peel_lo + 1..peel_hi {{",
        *lines[start + 1 :],
    ]


def main() -> int:
    lines = sys.stdin.read().splitlines()
    loops = [number for number, line in enumerate(lines) if line.lstrip().startswith("for ")]
    if not loops:
        print("there is no loop", file=sys.stderr)
        return DECLINED
    print(*peeled(lines, loops[-1], mended="--mended" in sys.argv), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
