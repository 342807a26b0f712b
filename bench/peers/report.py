"""The figures and tables, in Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean

from .entries import COMPILERS, EMITTED, OURS, PEERS
from .plot import plot
from .results import Row

RIVALS = {
    "the best of gcc, clang and Polly": COMPILERS,
    "Halide's best autoscheduler": ("halide",),
    "TVM": ("tvm",),
}
LOSS = 0.8


def plain(text: str) -> str:
    """Text that means nothing to Markdown."""
    return "".join(f"\\{it}" if it in "\\`*[]<>|&~" else it for it in " ".join(text.split()))


def duration(row: Row, peer: str) -> str:
    if seconds := row.seconds(peer):
        return f"{seconds * 1e3:.3g}" if seconds < 1 else f"{seconds * 1e3:.0f}"
    statuses = {entry.status for entry in row.entries if entry.peer == peer} - {"inexpressible"}
    return ", ".join(sorted(statuses))


def times(ratio: float | None) -> str:
    return f"{ratio:.2f}" if ratio else ""


def progress_line(row: Row) -> str:
    parts = [f"{peer} {duration(row, peer)}" for peer in PEERS if duration(row, peer)]
    ratio = row.speedup(OURS, *COMPILERS, "openblas")
    return f"{row.label:<32}{times(ratio) + 'x' if ratio else '':>7}  ms: {', '.join(parts)}"


def group_title(row: Row) -> str:
    if row.size_class == "blas":
        kind = "Matmul beside OpenBLAS"
    else:
        kind = ("Built-in kernels" if row.builtin else "Other kernels") + (", relaxed" if row.relaxed else "")
    return f"{kind}, {row.threads} thread{'s' if row.threads > 1 else ''}"


def groups(rows: Iterable[Row]) -> Iterator[tuple[str, list[Row]]]:
    for title, members in groupby(sorted(rows, key=group_title), group_title):
        yield title, list(members)


def spread(rows: list[Row], peer: str, *over: str) -> str | None:
    """The geometric mean of a peer's speed over that of others, and its worst cases."""
    ratios = sorted((ratio, row.label) for row in rows if (ratio := row.speedup(peer, *over)))
    if not ratios:
        return None
    class_of = {row.label: row.size_class for row in rows}
    by_class = [
        f"{kind} {geometric_mean(ratio for ratio, label in ratios if class_of[label] == kind):.2f}"
        for kind in sorted({class_of[label] for _, label in ratios})
    ]
    losses = [f"{plain(label)} {ratio:.2f}" for ratio, label in ratios if ratio < LOSS]
    worst = (
        f"below {LOSS}: {', '.join(losses)}" if losses else f"worst: {plain(ratios[0][1])} {ratios[0][0]:.2f}"
    )
    split = f" ({', '.join(by_class)})" if len(by_class) > 1 else ""
    return f"**{geometric_mean(ratio for ratio, _ in ratios):.2f}** over {len(ratios)} cases{split}; {worst}"


def figures(rows: list[Row]) -> Iterator[str]:
    for name, peers in RIVALS.items():
        if text := spread(rows, OURS, *peers):
            yield f"- Speed over {name}: {text}."
    for imported in (False, True):
        shares = [
            f"{plain(row.label.removesuffix('.relaxed'))} {share:.0%}"
            for row in rows
            if row.builtin != imported and (share := row.speedup(OURS, "openblas"))
        ]
        if shares:
            yield f"- Share of OpenBLAS{', imported from C' if imported else ''}: {', '.join(shares)}."
    for peer in EMITTED:
        if text := spread(rows, peer, OURS):
            yield f"- Speed of {peer} over native code: {text}."
    missing = [plain(row.label) for row in rows if duration(row, OURS) and not row.seconds(OURS)]
    if missing:
        yield f"- **Left out of these, since Nestsmith has no right result:** {', '.join(missing)}."


def table(rows: list[Row]) -> Iterator[str]:
    peers = [peer for peer in PEERS if any(duration(row, peer) for row in rows)]
    sides = {"compilers": COMPILERS} | {peer: (peer,) for peer in ("halide", "tvm", "openblas")}
    sides = {name: side for name, side in sides.items() if any(row.speedup(OURS, *side) for row in rows)}
    yield "| " + " | ".join(["Kernel", "Sizes", *peers, *(f"Over {name}" for name in sides)]) + " |"
    yield "|---|---|" + "--:|" * (len(peers) + len(sides))
    for row in sorted(rows, key=lambda row: (row.kernel, row.size_class)):
        sizes = " ".join(f"{name}={value}" for name, value in row.sizes.items())
        cells = [plain(row.kernel), sizes, *(duration(row, peer) for peer in peers)]
        yield "| " + " | ".join(cells + [times(row.speedup(OURS, *side)) for side in sides.values()]) + " |"


def mishaps(rows: list[Row]) -> Iterator[str]:
    labels: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        for entry in row.entries:
            if entry.status != "ok":
                name = entry.peer if entry.status == "inexpressible" else entry.name
                labels.setdefault((name, entry.status), []).append(plain(row.label))
    for (name, status), cases in sorted(labels.items()):
        yield f"- {name}, {status}: {', '.join(dict.fromkeys(cases))}."


def summary(rows: Iterable[Row]) -> str:
    return "\n\n".join("\n".join([title, *figures(members)]) for title, members in groups(rows))


def write_page(rows: Iterable[Row], folder: Path) -> None:
    """Writes peer-results.md, and beside it the plots that it shows."""
    folder.mkdir(parents=True, exist_ok=True)
    parts = ["# Results beside peers", "Times are in milliseconds. [peers.md](peers.md) gives the method."]
    for title, members in groups(rows):
        parts += [f"## {title}", "\n".join(figures(members))]
        if picture := plot(title, members, RIVALS):
            name = "peers-" + re.sub(r"\W+", "-", title.lower()) + ".svg"
            (folder / name).write_text(picture, "utf-8")
            parts.append(f"![{title}]({name})")
        parts += ["\n".join(table(members)), "\n".join(mishaps(members))]
    (folder / "peer-results.md").write_text("\n\n".join(filter(None, parts)) + "\n", "utf-8")
