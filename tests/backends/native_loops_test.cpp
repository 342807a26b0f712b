// Accesses, guards, temporaries, reductions and calls, in loops of every width.

#include "native_fixture.h"

namespace nestsmith {
namespace {

class NativeLoops : public NativeTest {
 protected:
  static void expect_right_for_every_type(const std::string& text) {
    for (const Type type : element_types) expect_right_at_every_width(for_type(text, type));
  }
};

TEST_F(NativeLoops, TailsOfEveryLength) {
  expect_right_for_every_type(R"(kernel k(N = 35) { in A: TYPE[N]; out B: TYPE[N + 1, N]; out C: TYPE[N]
    for j in 0..N + 1 { for i in N - j..N { B[j, i] = A[i] + VALUE(j) } } })");
  for (int extent = 1; extent <= 19; ++extent) {
    for (const Type type : {Type::U8, Type::I16, Type::F32, Type::F64}) {
      expect_right_at_every_width(for_type(
          fmt::format(
              "kernel k(N = {}) {{ in A: TYPE[N]; inout B: TYPE[N]; for i in 0..N {{ B[i] += A[i] }} }}",
              extent),
          type));
    }
  }
}

TEST_F(NativeLoops, BoundsThatLeaveOneGroupAtMost) {
  expect_right_for_every_type(R"(kernel k(N = 21) { in A: TYPE[N]; out B: TYPE[N]
    for o in 0..8 { for i in 0..min(4, N - 4 * o) { B[4 * o + i] = A[4 * o + i] } } })");
}

TEST_F(NativeLoops, StridedAndReversedAccesses) {
  for (const int stride : {-7, -3, -2, -1, 2, 3, 4, 5}) {
    const int first = stride < 0 ? -stride * 36 : 0;
    for (const std::string_view guard : {"i >= 0", "i % 3 != 1"}) {
      expect_right_for_every_type(fmt::format(
          "kernel k(N = {0}) {{ in A: TYPE[N]; inout B: TYPE[N]; out C: TYPE[37]\n"
          "  for i in 0..37 {{ C[i] = A[{1} * i + {2}]; {3} {{ B[{1} * i + {2}] += VALUE(i) }} }} }}",
          36 * std::abs(stride) + 1, stride, first,
          guard == "i >= 0" ? "if N > 0" : fmt::format("if {}", guard)));
    }
  }
}

TEST_F(NativeLoops, GathersAndScatters) {
  expect_right_for_every_type(
      R"(kernel k(N = 41) { in P: i32[N]; in A: TYPE[3, 7]; out G: TYPE[N]; inout S: TYPE[7]
    for i in 0..N { G[i] = A[i % 3, P[i] % 7] + A[2, min(i, 6)]; S[P[i] % 7] = VALUE(i) } })");
  expect_right_for_every_type(
      R"(kernel k() { in A: TYPE[1]; out G: TYPE[9]; for i in 0..9 { G[i] = A[i / 9] } })");
}

TEST_F(NativeLoops, CollidingUpdatesKeepLaneOrder) {
  for (const std::string_view update : {"+=", "-=", "*=", "/=", "min=", "max="}) {
    for (const std::string_view cell : {"P[i] % 5", "2", "P[0] % 5"}) {
      expect_right_for_every_type(
          fmt::format("kernel k(N = 37) {{ in P: i32[N]; in A: TYPE[N]; inout H: TYPE[5]\n"
                      "  for i in 0..N {{ if P[i] % 4 != 0 {{ H[{}] {} A[i] * 3 + 1 }} }} }}",
                      cell, update));
    }
  }
}

// Lanes take their turns in straight-line code only where that runs often.
TEST_F(NativeLoops, HotLoopsWhoseLanesTakeTurns) {
  expect_right_for_every_type(R"(fn odd(n: i64) -> bool = n <= 0 ? false : !odd(n - 1)
    kernel k(N = 21) { in P: i32[N]; in A: TYPE[N]; inout H: TYPE[5]; inout S: TYPE[3]; out T: TYPE[N, 40]; out Q: i64[N]
    for j in 0..40 { for i in 0..N {
      H[P[i] % 5] -= A[i]; S[0] += A[i]; S[1] max= A[i]; S[2] = A[i]
      T[i, j] = odd(i) ? A[i] : 1; Q[i] = (j << 40) / i64(P[i])
    } } })");
}

TEST_F(NativeLoops, RecurrencesThroughMemory) {
  for (const std::string_view body :
       {"A[j, i] = A[j, i - 1] * 3 + 1", "A[j, i] += A[j, i - 1]; B[i] = A[j, i] - A[j, i - 1]",
        "A[j, N - 1 - i] -= A[j, N - i]", "A[j, 5] += A[j, i]",
        "B[i] = A[j, 5]; A[j, 5] = A[j, i] + 1; B[0] += A[j, 5]", "A[j, i / 2] += A[j, (i - 1) / 2]",
        "A[j, i] = A[j, i - 1] + 1; A[j, 7] = 2", "if i % 3 == 0 { A[j, i] = A[j, i - 1] }",
        "let m = i % 2; A[m, i] = A[m, i - 1] + 1", "A[j, i - 1] = i > 1 ? A[j, i - 2] + 1 : 4",
        "tmp T: TYPE[N]; T[i - 1] = B[i]; T[i] = T[i - 1]; B[i] = T[i] + 1"}) {
    for (const Type type : {Type::U8, Type::I32, Type::I64, Type::F32}) {
      const std::string text = fmt::format(
          "kernel k(N = 30) {{ inout A: TYPE[3, N]; inout B: TYPE[N]\n"
          "  for j in 0..3 {{ for i in 1..N {{ {} }} }} }}",
          body);
      ASSERT_EQ(native_mismatch(parse_kernel(for_type(text, type))), "");
    }
  }
}

TEST_F(NativeLoops, IntegerReductions) {
  for (const Type type : {Type::U8, Type::I32, Type::I64}) {
    expect_right_at_every_width(
        for_type(R"(kernel k(N = 75) { in A: TYPE[N]; inout S: TYPE[6]; inout X: TYPE; inout O: TYPE
      inout M: TYPE; inout Y: TYPE[3]
      for j in 0..3 { for i in j..N {
        S[j] += A[i]; S[j] -= 7; S[5] += 1; X ^= A[i]; O |= A[i] & 77; M *= A[i] | 1
        for t in 0..3 { Y[t] &= A[i] | ~(1 << VALUE(t)) }
      } } })",
                 type));
  }
}

TEST_F(NativeLoops, GuardsProtectLoads) {
  expect_right_for_every_type(R"(kernel k(N = 29) { in A: TYPE[N]; out B: TYPE[N + 8]; out C: TYPE[N + 8]
    for j in 0..40 { for i in 0..N + 8 {
      B[i] = i >= 3 && i < N + 3 ? A[i - 3] : i == j && j < N ? A[j] : 1
      if i >= N || A[i] > 1 { C[i] = 2 } else if j < N && A[j] > A[N - 1 - i] { C[i] = A[j] } else { C[i] = A[i] }
    } } })");
}

TEST_F(NativeLoops, TemporariesAndInnerLoopsArePerLane) {
  expect_right_for_every_type(R"(kernel k(N = 23, K = 5) { in A: TYPE[K, N]; out B: TYPE[N]
    for i in 0..N {
      tmp sum: TYPE; tmp T: TYPE[K]
      sum = 0
      for t in 0..K { T[t] = A[t, i] * 3; if T[t] > sum { sum += T[t] } }
      T[i % K] = sum
      B[i] = T[(i + 1) % K] + T[2] - (sum > 2 ? T[i / 5] : sum)
    } })");
}

TEST_F(NativeLoops, InnerBoundsThatDifferByLane) {
  expect_right_at_every_width(R"(kernel k(N = 19) { in A: f32[N]; inout B: f32[N]
    for i in 0..N { for t in 0..i { B[i] += A[t] } } })");
}

TEST_F(NativeLoops, Calls) {
  expect_right_at_every_width(R"(
    fn clamp(x: f32, top: f32) -> f32 = x < 0.0 ? 0.0 : x > top ? top : exp(x)
    fn twice(x: f32) -> f32 = clamp(x, 1.0) + clamp(-x, 2.0)
    fn even(n: i64, flip: bool) -> bool = n <= 0 ? !flip : even(n - 1, !flip)
    fn power(x: f64, n: i32) -> f64 = n <= 0 ? 1.0 : sin(x) * power(x, n - 1) + f64(twice(f32(x)))
    kernel k(N = 21) { in A: f32[N]; out B: f32[N]; out C: f64[N]
      for i in 0..N {
        B[i] = even(i, i % 3 == 0) ? twice(A[i]) : f32(power(0.5, 3))
        C[i] = i % 4 == 1 ? power(f64(A[i]), i32(i)) : 0.0
      } })");
}

TEST_F(NativeLoops, TemporariesLargerThanAnyStack) {
  expect_right_at_every_width(R"(kernel k(N = 40000000) { out R: f64[9]; tmp T: f64[N]; tmp U: f64[9]
    for j in 0..9 { T[j * 4999999] = f64(j); U[j] = 1.0 }
    for i in 0..9 { R[i] = T[i * 4999999] + U[i] } })");
}

}  // namespace
}  // namespace nestsmith
