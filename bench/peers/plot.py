"""An SVG plot of our speed over each rival's: a line for each kernel, and a dot for each size."""

import math
from statistics import geometric_mean
from xml.etree import ElementTree

from .entries import OURS
from .results import Row

LINE, LABELS, PANEL, GAP, TOP = 13, 110, 330, 30, 62
COLOURS = {"cache": "#0072b2", "large": "#d55e00", "real": "#009e73"}


def plot(title: str, rows: list[Row], rivals: dict[str, tuple[str, ...]]) -> str | None:
    """None if there is nothing to compare."""
    panels = {
        name: dots
        for name, peers in rivals.items()
        if (dots := [(row, ratio) for row in rows if (ratio := row.speedup(OURS, *peers))])
    }
    if not panels:
        return None
    first = next(iter(panels.values()))
    kernels = sorted(
        dict.fromkeys(row.kernel for row in rows),
        key=lambda kernel: -geometric_mean([ratio for row, ratio in first if row.kernel == kernel] or [1e-9]),
    )
    powers = [math.log2(ratio) for dots in panels.values() for _, ratio in dots]
    low, high = min(math.floor(min(powers)), -1), max(math.ceil(max(powers)), 1)
    width, bottom = LABELS + len(panels) * (PANEL + GAP), TOP + LINE * len(kernels)
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", style="font: 10px sans-serif")
    svg.attrib |= {"viewBox": f"0 0 {width} {bottom + 24}", "width": str(width), "role": "img"}

    def add(tag: str, text: str | None = None, **attributes: float | str) -> ElementTree.Element:
        named = {
            key.replace("_", "-"): value if isinstance(value, str) else f"{value:.1f}"
            for key, value in attributes.items()
        }
        element = ElementTree.SubElement(svg, tag, named)
        element.text = text
        return element

    def x_of(panel: int, ratio: float) -> float:
        return LABELS + panel * (PANEL + GAP) + PANEL * (math.log2(ratio) - low) / (high - low)

    def y_of(kernel: str) -> float:
        return TOP + LINE * (kernels.index(kernel) + 0.5)

    add("title", title)
    add("rect", width="100%", height="100%", fill="white")
    add("text", f"{title}: Nestsmith's speed over that of", x=LABELS, y=18, font_size=13)
    for position, size_class in enumerate(sorted({row.size_class for row in rows})):
        add(
            "text",
            f"● {size_class}",
            x=LABELS - 8,
            y=30 + 11 * position,
            fill=COLOURS[size_class],
            text_anchor="end",
        )
    for kernel in kernels:
        add("text", kernel, x=LABELS - 8, y=y_of(kernel) + 3, text_anchor="end")
    for panel, (name, dots) in enumerate(panels.items()):
        left, mean = x_of(panel, 2**low), geometric_mean(ratio for _, ratio in dots)
        add("text", f"{name}: mean {mean:.2f}", x=left, y=38, font_size=12)
        add("rect", x=left, y=TOP, width=x_of(panel, 1) - left, height=bottom - TOP, fill="#fbeeee")
        for kernel in kernels:
            add("line", x1=left, x2=left + PANEL, y1=y_of(kernel), y2=y_of(kernel), stroke="#e8e8e8")
        for power in range(low, high + 1):
            x = x_of(panel, 2**power)
            add("line", x1=x, x2=x, y1=TOP, y2=bottom, stroke="#ccc" if power else "black")
            for y in (TOP - 5, bottom + 13):
                add("text", str(2**power) if power >= 0 else f"1/{2**-power}", x=x, y=y, text_anchor="middle")
        x = x_of(panel, mean)
        add("line", x1=x, x2=x, y1=TOP, y2=bottom, stroke="black", stroke_dasharray="3 3")
        for row, ratio in dots:
            dot = add(
                "circle", cx=x_of(panel, ratio), cy=y_of(row.kernel), r=3.5, fill=COLOURS[row.size_class]
            )
            ElementTree.SubElement(dot, "title").text = f"{row.label}: {ratio:.2f}"
    ElementTree.indent(svg, "")
    return ElementTree.tostring(svg, encoding="unicode") + "\n"
