"""Pipelines as a Halide user writes them, where `--emit halide` gives none or a clumsy one.

Each is named after its kernel. It gets the sizes, the arguments, and a copy of each `inout` to read.
"""

from typing import Any

import halide as hl

from .host import Host, View

x, y, c = hl.Var("x"), hl.Var("y"), hl.Var("c")
Sizes = dict[str, int]


def covariance(host: Host, n: Sizes, samples: View, result: View) -> None:
    def define(samples: Any) -> Any:
        total, centred, product, result = (hl.Func() for _ in range(4))
        r = hl.RDom([(0, n["N"])]).x
        total[x] = hl.f64(0)
        total[x] += samples[x, r]
        centred[x, y] = samples[x, y] - total[x] / n["N"]
        # The whole square vectorizes, where the triangle does not.
        product[x, y] = hl.f64(0)
        product[x, y] += centred[y, r] * centred[x, r]
        result[x, y] = product[x, y] / (n["N"] - 1)
        return result

    host.run(define, [samples], [result])


def crc32(host: Host, n: Sizes, message: View, crc: View) -> None:
    def define(message: Any) -> Any:
        state, result, r = hl.Func(), hl.Func(), hl.RDom([(0, n["N"])])
        state[x] = ~hl.u32(0)
        bits = state[x] ^ hl.u32(message[r.x, x])
        for _ in range(8):
            bits = (bits >> 1) ^ ((0 - (bits & 1)) & hl.reinterpret(hl.UInt(32), hl.i32(0xEDB88320 - 2**32)))
        state[x] = bits
        result[x] = hl.i32(~state[x])
        return result

    host.run(define, [message], [crc])


def depthwise_conv(host: Host, n: Sizes, image: View, weight: View, result: View) -> None:
    def define(image: Any, weight: Any) -> Any:
        edges = [(hl.Expr(), hl.Expr()), (0, n["W"]), (0, n["H"])]
        padded = hl.BoundaryConditions.constant_exterior(hl.Func(image), hl.f32(0), edges)
        total, result, r = hl.Func(), hl.Func(), hl.RDom([(0, 3), (0, 3)])
        total[c, x, y] = hl.f32(0)
        total[c, x, y] += weight[c, r.x, r.y] * padded[c, x + r.x - 1, y + r.y - 1]
        result[c, x, y] = total[c, x, y]
        return result

    host.run(define, [image, weight], [result])


def integral_image(host: Host, n: Sizes, image: View, sums: View) -> None:
    def define(image: Any) -> Any:
        sums, across, down = hl.Func(), hl.RDom([(1, n["W"] - 1)]), hl.RDom([(1, n["H"] - 1)])
        sums[x, y] = hl.i32(image[x, y])
        sums[across.x, y] += sums[across.x - 1, y]
        sums[x, down.x] += sums[x, down.x - 1]
        return sums

    host.run(define, [image], [sums])


def nbody(host: Host, n: Sizes, position: View, pull: View) -> None:
    def define(position: Any) -> Any:
        total, r = hl.Func(), hl.RDom([(0, n["N"])])
        dx, dy, dz = gaps = [position[r.x, axis] - position[x, axis] for axis in range(3)]
        square = dx * dx + dy * dy + dz * dz + hl.f32(0.01)
        strength = hl.f32(1) / (square * hl.sqrt(square))
        total[x] = (hl.f32(0),) * 3
        total[x] = tuple(total[x][axis] + strength * gaps[axis] for axis in range(3))
        pull = hl.Func()
        pull[x, c] = hl.mux(c, [hl.i32(1) * total[x][axis] for axis in range(3)])
        return pull

    host.run(define, [position], [pull])


def nearest_centre(host: Host, n: Sizes, point: View, centre: View, nearest: View) -> None:
    def define(point: Any, centre: Any) -> Any:
        distance, nearest, d, k = hl.Func(), hl.Func(), hl.RDom([(0, n["D"])]), hl.RDom([(0, n["K"])])
        gap = point[d.x, x] - centre[d.x, c]
        distance[c, x] = hl.f32(0)
        distance[c, x] += gap * gap
        nearest[x] = hl.argmin(distance[k.x, x])[0]
        return nearest

    host.run(define, [point, centre], [nearest])


def prefix_sum(host: Host, n: Sizes, terms: View, sums: View) -> None:
    def define(terms: Any) -> Any:
        sums, r = hl.Func(), hl.RDom([(1, n["N"] - 1)])
        sums[x] = terms[x]
        sums[r.x] += sums[r.x - 1]
        return sums

    host.run(define, [terms], [sums])


def spmv(host: Host, n: Sizes, *arrays: View) -> None:
    def define(length: Any, column: Any, value: Any, vector: Any) -> Any:
        total, result, k = hl.Func(), hl.Func(), hl.RDom([(0, n["K"])]).x
        term = value[k, x] * vector[hl.unsafe_promise_clamped(column[k, x], 0, n["N"] - 1)]
        total[x] = hl.f32(0)
        total[x] += hl.select(k < length[x], term, hl.f32(0))
        result[x] = total[x]
        return result

    host.run(define, arrays[:-1], arrays[-1:])


def syrk(host: Host, n: Sizes, factor: View, result: View, before: View) -> None:
    def define(factor: Any, before: Any) -> Any:
        turned, total, result, k = hl.Func(), hl.Func(), hl.Func(), hl.RDom([(0, n["K"])]).x
        turned[x, y] = factor[y, x]
        total[x, y] = before[x, y]
        total[x, y] += factor[k, y] * turned[x, k]
        result[x, y] = hl.select(x <= y, hl.Expr(total[x, y]), before[x, y])
        return result

    host.run(define, [factor, before], [result])


def triangular_solve(host: Host, n: Sizes, lower: View, solution: View, right_side: View) -> None:
    def define(lower: Any, right_side: Any) -> Any:
        b, r = hl.Func(), hl.RDom([(0, n["N"]), (0, n["N"])])
        k, i = r.x, r.y
        r.where(k <= i)
        b[x, y] = right_side[x, y]
        b[x, i] = hl.select(k < i, b[x, i] - lower[k, i] * b[x, k], b[x, i] / (lower[i, i] + 8 * n["N"]))
        return b

    host.run(define, [lower, right_side], [solution])


def tridiagonal(host: Host, n: Sizes, conductance: View, solution: View, right_side: View) -> None:
    def define(conductance: Any, right_side: Any) -> Any:
        sweep, u, i = hl.Func(), hl.Func(), hl.RDom([(1, n["N"] - 1)]).x
        first = hl.abs(conductance[x, 0])
        sweep[x, y] = (hl.undef(hl.Float(64)),) * 2
        sweep[x, 0] = (first / (1 + 2 * first), right_side[x, 0] / (1 + 2 * first))
        r = hl.abs(conductance[x, i])
        pivot = 1 + 2 * r - r * sweep[x, i - 1][0]
        sweep[x, i] = (r / pivot, (right_side[x, i] + r * sweep[x, i - 1][1]) / pivot)
        u[x, y] = sweep[x, y][1]
        back = n["N"] - 1 - i
        u[x, back] += sweep[x, back][0] * u[x, back + 1]
        return u

    host.run(define, [conductance, right_side], [solution])


def trmm(host: Host, n: Sizes, upper: View, product: View, factor: View) -> None:
    def define(upper: Any, factor: Any) -> Any:
        product, k = hl.Func(), hl.RDom([(0, n["M"])])
        k.where(k.x > y)
        product[x, y] = factor[x, y] * upper[y, y]
        product[x, y] += upper[k.x, y] * factor[x, k.x]
        return product

    host.run(define, [upper, factor], [product])
