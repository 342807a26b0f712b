"""Fuzzes a step that cuts a loop in two. Its fault: a loop may have fewer than four iterations."""

from dataclasses import replace

import nestsmith
from nestsmith.tree import Loop


@nestsmith.loop_step
def cut_after_four(loop: Loop) -> list[Loop]:
    return [replace(loop, hi=loop.lo + 4), replace(loop, lo=loop.lo + 4)]


print(nestsmith.fuzz(steps=[cut_after_four], cases=20))
