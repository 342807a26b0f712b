"""Compares a contestant's results with those of the untransformed kernel."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import nestsmith

from .formulas import calls_transcendentals

# Rounding errors add up as a random walk, so that of a sum of n terms is about sqrt(n) roundings.
ROUNDINGS_ALLOWED = 16
# Rounding can tip a comparison of floats, and so change an integer.
TIPPED_SHARE_ALLOWED = 1e-4


def allowed_roundings(kernel: nestsmith.Kernel, has_own_library: bool) -> float:
    """0 where the bits must be the same."""
    if not kernel.is_relaxed and not (has_own_library and calls_transcendentals(kernel)):
        return 0
    longest = max((dim for argument in kernel.arguments for dim in argument.shape), default=1)
    return ROUNDINGS_ALLOWED * math.sqrt(longest)


def difference(got: NDArray[Any], wanted: NDArray[Any], roundings: float) -> str | None:
    """What is wrong with `got`, if anything is."""
    got, wanted = got.reshape(-1), wanted.reshape(-1)
    bits = f"u{wanted.itemsize}"
    differs = got.view(bits) != wanted.view(bits)
    if not differs.any():
        return None
    if wanted.dtype.kind == "f":
        differs &= ~(np.isnan(got) & np.isnan(wanted))
        if roundings:
            scale = np.abs(wanted).max(where=np.isfinite(wanted), initial=0)
            with np.errstate(invalid="ignore"):
                differs &= ~(np.abs(got - wanted) <= roundings * np.finfo(wanted.dtype).eps * scale)
    elif roundings and differs.mean() <= TIPPED_SHARE_ALLOWED:
        return None
    if not differs.any():
        return None
    first = differs.argmax()
    return (
        f"{differs.sum()} of {differs.size} cells differ; cell {first} is {got[first]}, not {wanted[first]}"
    )
