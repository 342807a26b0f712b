"""Sums up the hunts, by fault and by set."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from catalog import Fault
from hunt import Hunt

HEADER = (
    f"{'fault':34}{'area':12}{'found':>6}{'CPU s':>8}{'cases':>8}"
    f"{'lines':>7}{'steps':>7}{'reduce s':>10}{'groups':>8}  same id"
)


def median_of(values: Iterable[float]) -> float | None:
    """None if there is no value, or if the middle one is a miss."""
    middle = median(list(values) or [math.inf])
    return middle if math.isfinite(middle) else None


def medians(hunts: list[Hunt]) -> dict[str, float | None]:
    """A miss counts as slower than any find."""
    finds = [hunt for hunt in hunts if hunt.found]
    return {
        "cpu_seconds": median_of(hunt.cpu_seconds if hunt.found else math.inf for hunt in hunts),
        "cases": median_of(hunt.cases if hunt.found else math.inf for hunt in hunts),
        "kernel_lines": median_of(hunt.kernel_lines for hunt in finds),
        "steps": median_of(hunt.steps for hunt in finds),
        "reduce_seconds": median_of(hunt.reduce_seconds for hunt in finds),
    }


def cell(value: float | None, width: int, decimals: int = 0) -> str:
    return f"{'-':>{width}}" if value is None else f"{value:{width}.{decimals}f}"


def median_cells(hunts: list[Hunt]) -> str:
    formats = [(8, 2), (8, 0), (7, 1), (7, 1), (10, 2)]
    return "".join(cell(value, *form) for value, form in zip(medians(hunts).values(), formats, strict=True))


@dataclass(frozen=True)
class FaultScore:
    fault: Fault
    hunts: list[Hunt]

    @property
    def most_groups(self) -> int:
        return max(len(hunt.groups) for hunt in self.hunts)

    @property
    def ids_agree(self) -> bool | None:
        """Is there an id that every seed gave? None unless two seeds found the fault."""
        ids = [set(hunt.groups) for hunt in self.hunts if hunt.found]
        return bool(set.intersection(*ids)) if len(ids) > 1 else None

    def row(self) -> str:
        found = f"{sum(hunt.found for hunt in self.hunts)}/{len(self.hunts)}"
        agree = {True: "yes", False: "no", None: "-"}[self.ids_agree]
        names = f"{self.fault.name:34}{self.fault.area:12}"
        return f"{names}{found:>6}{median_cells(self.hunts)}{self.most_groups:8}  {agree}"


def totals(scores: list[FaultScore]) -> dict[str, object]:
    hunts = [hunt for score in scores for hunt in score.hunts]
    finds = [hunt for hunt in hunts if hunt.found]
    return {
        "faults": len(scores),
        "hunts": len(hunts),
        "found": len(finds),
        "found_percent": 100 * len(finds) / len(hunts),
        "medians": medians(hunts),
        # Every fault counts here, where a median sees only the easy half. A miss counts as what it cost.
        "geometric_mean_seconds": math.exp(
            sum(math.log(max(hunt.cpu_seconds, 1e-3)) for hunt in hunts) / len(hunts)
        ),
        "slowest_find_seconds": max((hunt.cpu_seconds for hunt in finds), default=0),
        "over_two_groups": [score.fault.name for score in scores if score.most_groups > 2],
        "ids_differ": [score.fault.name for score in scores if score.ids_agree is False],
        "missed": [score.fault.name for score in scores if not all(hunt.found for hunt in score.hunts)],
    }


def totals_text(name: str, scores: list[FaultScore]) -> str:
    hunts = [hunt for score in scores for hunt in score.hunts]
    total = totals(scores)
    lines = [
        f"{f'median of {name}':52}{median_cells(hunts)}",
        f"{name}: found in {total['found']} of {total['hunts']} campaigns ({total['found_percent']:.1f}%); "
        f"geometric mean {total['geometric_mean_seconds']:.2f} CPU s, "
        f"slowest find {total['slowest_find_seconds']:.1f}",
    ]
    for key in ("missed", "over_two_groups", "ids_differ"):
        if isinstance(names := total[key], list) and names:
            lines.append(f"  {key.replace('_', ' ')}: {' '.join(names)}")
    return "\n".join(lines)
