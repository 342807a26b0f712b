"""A built kernel equals the one that its text gives."""

import numpy as np
import pytest

import nestsmith
from nestsmith import Builder
from nestsmith.expr import cast, maximum, sqrt, where


def test_matmul():
    b = Builder("matmul")
    m, n, k = b.size("M", 9), b.size("N", 19), b.size("K", 7)
    lhs, rhs, out = b.input("A", "f32", m, k), b.input("B", np.float32, k, n), b.output("C", "float32", m, n)
    with b.loop("i", m) as i, b.loop("j", n) as j:
        b.store(out[i, j], 0, label="init")
        with b.loop("k", k) as p:
            b.store(out[i, j], lhs[i, p] * rhs[p, j], op="+", label="dot")
    assert b.build() == nestsmith.load("matmul")


def test_every_kind_of_statement():
    b = Builder("all", relaxed=True)

    @b.function("i32", n="i32")
    def factorial(n):
        return where(n <= 1, 1, n * factorial(n - 1))

    n = b.size("N", 8)
    b.assume(n % 2 == 0)
    x, counts, total = b.input("x", "u8", n + 1), b.inout("counts", "i32", 256), b.output("total", "f64")
    total[...] = 0
    with b.loop("i", 1, n) as i:
        v = b.let("v", x[i] // 2)
        with b.if_((v > 3) & ~(i == 2)):
            counts[v] += factorial(v & 3)
        with b.else_():
            total -= np.float64(2) * sqrt(cast("f64", v))
            b.store(counts[0], maximum(-v, 7 - v), op="max")
    t = b.tmp("t", "i64", n)
    with b.loop("i", n, vector=4) as i:
        shifted = i
        shifted += 1
        t[i] = shifted << 2
    assert b.build() == nestsmith.parse("""
        fn factorial(n: i32) -> i32 = n <= 1 ? 1 : n * factorial(n - 1)
        kernel all(N = 8) relaxed {
          assume N % 2 == 0
          in x: u8[N + 1]; inout counts: i32[256]; out total: f64
          total = 0
          for i in 1..N {
            let v = x[i] / 2
            if v > 3 && !(i == 2) {
              counts[v] += factorial(v & 3)
            } else {
              total -= 2 * sqrt(f64(v))
              counts[0] max= max(-v, 7 - v)
            }
          }
          tmp t: i64[N]
          for i in 0..N vector 4 { t[i] = (i + 1) << 2 }
        }""")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda b, x, k: x[0] + k[0], "f32 and i32"),
        (lambda b, x, k: k[0] + 0.5, r"must be i32, not 0\.5"),
        (lambda b, x, k: k[0] + 2**31, "out of range for i32"),
        (lambda b, x, k: k[0] / 2, "use //"),
        (lambda b, x, k: x[0, 1], "takes 1 subscripts, not 2"),
        (lambda b, x, k: max(x[0], x[1]), "no value until the kernel runs"),
        (lambda b, x, k: list(x), "not iterable"),
        (lambda b, x, k: b.tmp("t", "f16"), "no type 'f16'"),
        (lambda b, x, k: b.tmp("two words", "f32"), "not a valid name"),
        (lambda b, x, k: b.else_().__enter__(), "must directly follow"),
        (lambda b, x, k: (b.loop("i", 4).__enter__(), b.build()), "still open"),
        (lambda b, x, k: (b.store(x[0], 1), b.build()), "read-only"),
    ],
)
def test_mistakes(mistake, message):
    b = Builder("wrong")
    with pytest.raises((TypeError, ValueError), match=message):
        mistake(b, b.input("x", "f32", 4), b.inout("k", "i32", 4))
