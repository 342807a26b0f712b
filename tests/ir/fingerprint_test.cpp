// Equal fingerprints mean equal results for all inputs.

#include <gtest/gtest.h>
#include <nestsmith/ir/run/fingerprint.h>
#include <nestsmith/ir/run/tensor.h>
#include <nestsmith/ir/text/parse.h>

#include "support/marks.h"

namespace nestsmith {
namespace {

Kernel kernel_with(const std::string& body) {
  return parse_kernel(R"(
fn down(n: i64, x: f32) -> f32 = n <= 0 ? x : down(n - 1, x * x)
kernel k() {
  in a: f32; in b: f32; in c: f32; in A: f32[8]
  in m: i32; in n: i32; in w: i64; in U: u8[8]
  inout x: f32; inout y: i32; inout z: i64; inout u: u8; out B: f32[8]
)" + body + "\n}");
}

std::optional<Fingerprints> prints_of(const std::string& body, Floats floats = Floats::Exact) {
  return fingerprints(kernel_with(body), {PrimeField(1), floats});
}

bool same(const std::string& first, const std::string& second, Floats floats = Floats::Exact) {
  return prints_of(first, floats).value() == prints_of(second, floats).value();
}

std::string forward(const std::string& body) { return "for i in 0..8 { " + body + " }"; }
std::string backward(const std::string& body) { return "for j in 0..8 { let i = 7 - j; " + body + " }"; }

bool is_free_of_order(const std::string& body, Floats floats = Floats::Exact) {
  return same(forward(body), backward(body), floats);
}

TEST(PrimeField, ObeysItsLaws) {
  for (uint64_t key = 0; key < 20; ++key) {
    const PrimeField field(key);
    const uint64_t a = field.hash(0, 1);
    EXPECT_NE(field.prime(), PrimeField(key + 1).prime());
    EXPECT_EQ(field.add(field.of_integer(-5), 7), 2);
    EXPECT_EQ(field.multiply(field.of_real(-0.375), 8), field.of_integer(-3));
    EXPECT_EQ(field.multiply(field.of_real(0x1p-1074), field.of_real(0x1p1023)), field.of_real(0x1p-51));
    EXPECT_EQ(field.unshuffle(3, field.shuffle(3, a)), a);
    EXPECT_EQ(field.join(3, 9, 9, a), a);
  }
}

TEST(Fingerprints, KnowTheAlgebraOfWrappingIntegers) {
  EXPECT_TRUE(same("y = (m + n) * (m - n)", "y = m * m - n * n"));
  EXPECT_TRUE(same("y = ~m + (n << 35)", "y = 8 * n - m - 1"));
  EXPECT_TRUE(same("y = m <= n ? 1 : 2", "y = m > n ? 2 : 1"));
  EXPECT_FALSE(same("y = m * 2 / 2", "y = m"));
  EXPECT_FALSE(same("z = i64(m + n)", "z = i64(m) + i64(n)"));
  EXPECT_FALSE(same("z = i64(i32(w))", "z = w"));
  EXPECT_FALSE(same("y = m >> 1", "y = m >>> 1"));
  EXPECT_FALSE(same("y = m & n", "y = m | n"));
  EXPECT_FALSE(same("y = min(m, n)", "y = max(m, n)"));
  EXPECT_FALSE(same("for i in 0..61 { z += z }", ""));
}

TEST(Fingerprints, KeepEveryBitOfStrictFloats) {
  EXPECT_TRUE(same("x = a * b - c", "x = -c + b * a"));
  EXPECT_TRUE(same("x = a * 1.0 + -0.0", "x = a"));
  EXPECT_TRUE(same("x = max(a, b)", "x = a > b ? a : b"));
  EXPECT_FALSE(same("x = a + b + c", "x = a + (b + c)"));
  EXPECT_FALSE(same("x = a * b + c", "x = fma(a, b, c)"));
  EXPECT_FALSE(same("x = a + 0.0", "x = a"));
  EXPECT_FALSE(same("x = a - a", "x = 0.0"));
  EXPECT_FALSE(same("x = -(a - b)", "x = b - a"));
  EXPECT_FALSE(same("x = 0.0", "x = -0.0"));
  EXPECT_FALSE(same("x = max(a, b)", "x = max(b, a)"));
  EXPECT_FALSE(same("x = a <= b ? a : c", "x = a > b ? c : a"));
  EXPECT_FALSE(same("x = f32(f64(a) * f64(b) + f64(c))", "x = a * b + c"));
}

TEST(Fingerprints, SeeThroughAClampOrAZero) {
  EXPECT_FALSE(same("x = max(a, 1000.0)", "x = max(b, 1000.0)"));
  EXPECT_FALSE(same("x = a * 0.0", "x = b * 0.0"));
}

TEST(Fingerprints, ReorderOnlyReductions) {
  for (const std::string op : {"+=", "-=", "*=", "&=", "|=", "^=", "min=", "max="}) {
    EXPECT_TRUE(is_free_of_order("y " + op + " i < 3 ? i32(i) : U[i]")) << op;
    EXPECT_EQ(is_free_of_order("u " + op + " U[i] + m"), !op.starts_with('m')) << op;
  }
  EXPECT_FALSE(is_free_of_order("y /= U[i]"));
  EXPECT_FALSE(is_free_of_order("y += U[i]; y ^= m"));
  for (const std::string op : {"+=", "-=", "*=", "/=", "min=", "max="}) {
    EXPECT_FALSE(is_free_of_order("x " + op + " A[i]")) << op;
    EXPECT_TRUE(is_free_of_order("x " + op + " i < 3 ? f32(i) * 0.1 : exp(A[i])", Floats::Reordered)) << op;
  }
  EXPECT_TRUE(is_free_of_order("if A[i] > 0.0 { x += A[i] }", Floats::Reordered));
  EXPECT_FALSE(is_free_of_order("x /= A[i]; x += a", Floats::Reordered));
  EXPECT_TRUE(same("x = c - a * 0.1", "x = fma(a, -0.1, c)", Floats::Reordered));
  EXPECT_TRUE(same("x = a + b + f32(0.1) * 3.0", "x = 0.3 + b + a", Floats::ReorderedAndFolded));
}

TEST(Fingerprints, LeaveAConstantAsItIsAfterAnIdentity) {
  for (const std::string update : {"+= -0.0", "*= 1.0", "min= inf", "max= -inf"}) {
    EXPECT_TRUE(same("x = 1.5; x = exp(x)", "x = 1.5; x " + update + "; x = exp(x)", Floats::Reordered))
        << update;
  }
  EXPECT_FALSE(same("x = 1.5; x = exp(x)", "x = 1.5; x min= 1.0; x = exp(x)", Floats::Reordered));
}

TEST(Fingerprints, TruncateNarrowStores) {
  EXPECT_FALSE(same("tmp t: u8; t = m; y = t", "y = m"));
  EXPECT_FALSE(same("tmp t: i8; t = U[0]; y = t", "y = U[0]"));
  EXPECT_TRUE(same("tmp t: u8; t = U[0]; y = t", "y = U[0]"));
  EXPECT_TRUE(same("tmp t: u8; t = m; u = t", "u = m"));
  EXPECT_TRUE(same("u = 300", "u = 44"));
}

TEST(Fingerprints, CoverBothArmsOfABranchOnData) {
  EXPECT_FALSE(same("if m == 12345 { x = a }", ""));
  EXPECT_FALSE(same("if m > 0 { x = a } else { x = b }", "if m > 0 { x = a } else { x = c }"));
  EXPECT_FALSE(same("if m > 0 { B[0] = a }", "B[0] = m > 0 ? a : 0.0"));
  EXPECT_TRUE(same("if m > 0 { if n > 0 { x = a } }", "x = n > 0 && m > 0 ? a : x"));
  EXPECT_TRUE(same("if x > 0.0 { x = a; y = m }", "let old = x > 0.0; if old { y = m }; if old { x = a }"));
  // A fresh `tmp` does not hold what the last iteration left in it, nor zero.
  const std::string uses = "if A[i] > 0.0 || i == 0 { t = A[i] }; B[i] = t + 1.0";
  EXPECT_FALSE(same("tmp t: f32; " + forward(uses), forward("tmp t: f32; " + uses)));
  EXPECT_FALSE(same(forward("tmp t: f32; t = 0.0; " + uses), forward("tmp t: f32; " + uses)));
}

TEST(Fingerprints, RunVectorLoopsInLockStep) {
  const auto survives_lanes = [](const std::string& body) {
    const Kernel kernel = kernel_with(forward(body));
    const FingerprintOptions options{PrimeField(1)};
    return fingerprints(kernel, options).value() ==
           fingerprints(with_forced_marks(kernel, "i", {.vector = 4}), options).value();
  };
  EXPECT_TRUE(survives_lanes("if A[i] > a { B[i] = down(i % 3, b) } else if i > 2 { B[i] = A[i - 3] }"));
  EXPECT_FALSE(survives_lanes("if A[i] > a { x = x * b }"));
}

TEST(Fingerprints, GiveUpWhereDataSteersTheRun) {
  EXPECT_FALSE(prints_of("x = A[m % 8]"));
  EXPECT_FALSE(prints_of("for i in 0..m % 4 { x += a }"));
  EXPECT_FALSE(prints_of("x = down(w, a)"));
  EXPECT_FALSE(prints_of("if m == 12345 { x = A[8] }"));
  EXPECT_TRUE(prints_of("tmp t: i32; t = 3; x = A[t]"));
}

TEST(Fingerprints, StayOnOnePathWhereRoundingDiffers) {
  const Kernel first = kernel_with("x = a + b + c; B[x > 0.5 ? 1 : 0] = A[m % 8]");
  const Kernel second = kernel_with("x = a + (b + c); B[x > 0.5 ? 1 : 0] = A[m % 8]");
  Arguments inputs = seeded_arguments(first, 1);
  inputs[0].view<float>()[0] = 1e20F;
  inputs[1].view<float>()[0] = -1e20F;
  inputs[2].view<float>()[0] = 1;
  const auto along = [&](const Kernel& kernel, Decisions& decisions) {
    return fingerprints_along(kernel, pointers_to(inputs), decisions, {PrimeField(1), Floats::Reordered})
        .value();
  };
  Decisions shared;
  Decisions own;
  const Fingerprints expected = along(first, shared);
  EXPECT_EQ(along(second, shared), expected);
  EXPECT_NE(along(second, own), expected);
}

}  // namespace
}  // namespace nestsmith
