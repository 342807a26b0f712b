"""Kernels with a time loop. Halide has none, so a user writes one step, and calls it from a loop in the host.

They are called as those of pipelines.py are.
"""

from collections.abc import Iterator
from typing import Any

import halide as hl

from .host import Host, View

x, y, z = hl.Var("x"), hl.Var("y"), hl.Var("z")
Sizes = dict[str, int]


def func(value: Any, *variables: Any) -> Any:
    defined = hl.Func()
    defined[variables] = value
    return defined


def copy(image: Any) -> Any:
    variables = (x, y, z)[: image.dimensions()]
    return func(image[variables], *variables)


def turns(count: int, first: View, last: View, spare: View) -> Iterator[tuple[View, View]]:
    """The source and the target of each step, such that the last one writes to `last`."""
    for left in reversed(range(count)):
        target = spare if left % 2 else last
        yield first, target
        first = target


def jacobi1d(host: Host, n: Sizes, line: View, before: View) -> None:
    def step(u: Any) -> Any:
        return func(hl.f32(0.25) * (u[x] + u[x + 2]) + hl.f32(0.5) * u[x + 1], x)

    spare = host.spare(line)
    host.run(copy, [before], [spare])
    for source, target in turns(n["T"], before, line, spare):
        host.run(step, [source], [target[1:-1]])


def jacobi2d(host: Host, n: Sizes, grid: View, before: View) -> None:
    def step(a: Any) -> Any:
        return func(hl.f32(0.25) * (a[x + 1, y] + a[x + 1, y + 2] + a[x, y + 1] + a[x + 2, y + 1]), x, y)

    spare = host.spare(grid)
    host.run(copy, [before], [spare])
    for source, target in turns(n["T"], before, grid, spare):
        host.run(step, [source], [target[1:-1, 1:-1]])


def heat3d(host: Host, n: Sizes, planes: View, _: View) -> None:
    def step(u: Any) -> Any:
        i, j, k = x + 1, y + 1, z + 1
        around = (
            u[i, j, k - 1]
            + u[i, j, k + 1]
            + u[i, j - 1, k]
            + u[i, j + 1, k]
            + u[i - 1, j, k]
            + u[i + 1, j, k]
        )
        return func(hl.f32(0.25) * u[i, j, k] + hl.f32(0.125) * around, x, y, z)

    for t in range(n["T"]):
        host.run(step, [planes[t % 2]], [planes[1 - t % 2, 1:-1, 1:-1, 1:-1]])


def wave2d(host: Host, n: Sizes, *arrays: View) -> None:
    def step(pressure: Any, vx: Any, vy: Any) -> list[Any]:
        # Across a repeated edge the difference is 0, so the outer velocities stay as they are.
        p = hl.BoundaryConditions.repeat_edge(pressure)
        ux = func(vx[x, y] - hl.f32(0.5) * (p[x, y] - p[x - 1, y]), x, y)
        uy = func(vy[x, y] - hl.f32(0.5) * (p[x, y] - p[x, y - 1]), x, y)
        flow = ux[x + 1, y] - ux[x, y] + uy[x, y + 1] - uy[x, y]
        return [func(value, x, y) for value in (pressure[x, y] - hl.f32(0.5) * flow, ux[x, y], uy[x, y])]

    fields = [turns(n["T"], arrays[3 + i], arrays[i], host.spare(arrays[i])) for i in range(3)]
    for pairs in zip(*fields, strict=True):
        host.run(step, [source for source, _ in pairs], [target for _, target in pairs])


def life(host: Host, n: Sizes, board: View, before: View) -> None:
    def step(board: Any) -> Any:
        old = func(hl.BoundaryConditions.repeat_image(board)[x, y] & 1, x, y)
        crowd = sum(old[x + dx, y + dy] for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy)
        return func(hl.u8((crowd == 3) | ((crowd == 2) & (old[x, y] == 1))), x, y)

    for source, target in turns(n["T"], before, board, host.spare(board)):
        host.run(step, [source], [target])


def floyd_warshall(host: Host, n: Sizes, length: View, distance: View) -> None:
    def start(length: Any) -> Any:
        return func(hl.select(x == y, 0, hl.i32(length[x, y])), x, y)

    def step(d: Any, to_stop: Any, from_stop: Any) -> Any:
        return func(hl.min(d[x, y], to_stop[y] + from_stop[x]), x, y)

    (_, first), *steps = turns(n["N"] + 1, length, distance, host.spare(distance))
    host.run(start, [length], [first])
    for k, (source, target) in enumerate(steps):
        host.run(step, [source, source[:, k], source[k]], [target])


def knapsack(host: Host, n: Sizes, weights: View, values: View, best: View) -> None:
    def step(best: Any, weight: Any, value: Any) -> Any:
        rest = x - (1 + hl.i32(weight[()]) % 16)
        taken = hl.max(best[x], best[hl.max(hl.likely(rest), 0)] + hl.i32(value[()]))
        return func(hl.select(rest >= 0, hl.likely(taken), best[x]), x)

    (_, first), *steps = turns(n["N"] + 1, best, best, host.spare(best))
    host.run(lambda: func(hl.i32(0), x), [], [first])
    for i, (source, target) in enumerate(steps):
        host.run(step, [source, weights[i, ...], values[i, ...]], [target])


def viterbi(host: Host, n: Sizes, transition: View, emission: View, score: View) -> None:
    def step(last: Any, transition: Any, emission: Any) -> Any:
        p = hl.RDom([(0, n["S"])]).x
        best = func(hl.Float(32).min(), x)
        best[x] = hl.max(best[x], last[p] + transition[x, p])
        return func(best[x] + emission[x], x)

    host.run(copy, [emission[0]], [score[0]])
    for t in range(1, n["T"]):
        host.run(step, [score[t - 1], transition, emission[t]], [score[t]])
