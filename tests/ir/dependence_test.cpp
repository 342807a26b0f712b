// Holds the analyses to brute force, on random affine nests with division, modulo, min, max and guards.

#include <gmock/gmock.h>
#include <nestsmith/ir/analysis/hull.h>
#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/ir/analysis/samples.h>
#include <nestsmith/ir/analysis/work_limit.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <rapidcheck/gtest.h>

namespace nestsmith {
namespace {

using testing::HasSubstr;

constexpr int64_t largest_size = 5;
constexpr int64_t extent = 40;

std::string random_index(Random& random, std::string_view names, int depth) {
  if (depth == 0 || random.percent(20)) {
    return random.percent(25) ? std::to_string(random.between(-2, 5)) : std::string(1, random.pick(names));
  }
  const std::string a = random_index(random, names, depth - 1);
  const std::string b = random_index(random, names, depth - 1);
  const int64_t number = random.pick(std::array{-3, -2, 2, 2, 3, 4});
  switch (random.below(10)) {
    case 0: return fmt::format("({} / {})", a, number);
    case 1: return fmt::format("({} % {})", a, number);
    case 2: return fmt::format("min({}, {})", a, b);
    case 3: return fmt::format("max({}, {})", a, b);
    case 4: return fmt::format("({} < {} ? {} : 1)", a, number, b);
    case 5: return fmt::format("({} * {} + {})", number, a, b);
    case 6: return fmt::format("({} - {})", a, b);
    default: return fmt::format("({} + {})", a, b);
  }
}

struct RandomNest {
  explicit RandomNest(Random random)
      : kernel(parse_kernel(text(random))),
        outer(*kernel->body[0].as<Loop>()),
        inner(*outer.body[0].as<Loop>()),
        guard(*inner.body[0].as<If>()),
        store(*guard.then_body[0].as<Store>()) {}

  static std::string text(Random& random) {
    std::array<std::string, 6> parts;
    for (size_t k = 0; k < parts.size(); ++k)
      parts[k] = random_index(random, k < 2 ? "iN" : "ijN", k < 4 ? 1 : 2);
    return fmt::format(
        "kernel k(N = 3) {{ assume N <= {}; inout A: i32[{}]\n"
        "for i in 0..N {{ for j in {}..{} {{ if {} != {} {{ A[{} + 9] = A[{} + 9] }} }} }} }}",
        largest_size, extent, parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
  }

  static int64_t at(const Expr& expr, int64_t n, int64_t i, int64_t j) {
    return value_at_sizes({.sizes = {{Name("N"), n}, {Name("i"), i}, {Name("j"), j}}}, expr);
  }

  template <class Visit>
  void for_each_iteration(int64_t n, const Visit& visit) const {
    for (int64_t i = 0; i < n; ++i) {
      for (int64_t j = at(inner.lo, n, i, 0); j < at(inner.hi, n, i, 0); ++j) {
        if (at(guard.condition, n, i, j) != 0) visit(i, j);
      }
    }
  }

  // Do two iterations of the outer loop touch one cell, at least one of them by a write?
  [[nodiscard]] bool carries_a_dependence(int64_t n) const {
    std::array<std::vector<std::pair<int64_t, bool>>, extent> touches;
    bool found = false;
    for_each_iteration(n, [&](int64_t i, int64_t j) {
      for (const bool writes : {false, true}) {
        const int64_t cell = at(writes ? store.indices[0] : store.value.as<Load>()->indices[0], n, i, j);
        if (cell < 0 || cell >= extent) continue;
        for (const auto& [other, other_writes] : touches[cell])
          found |= other != i && (writes || other_writes);
        touches[cell].emplace_back(i, writes);
      }
    });
    return found;
  }

  Kernel kernel;
  const Loop& outer;
  const Loop& inner;
  const If& guard;
  const Store& store;
};

RC_GTEST_PROP(Dependence, IsExactOnAffineCode, (uint64_t seed)) {
  for (uint64_t round = 0; round < 10; ++round) {
    const RandomNest nest(Random(seed).stream(round));
    RC_LOG() << nest.kernel;
    bool carried = false;
    for (int64_t n = 1; n <= largest_size; ++n) carried |= nest.carries_a_dependence(n);
    const std::optional<Conflict> conflict = carried_conflict(nest.outer, Scope(nest.kernel));
    RC_ASSERT(conflict.has_value() == carried);
    RC_ASSERT((!conflict || (conflict->certain && nest.carries_a_dependence(conflict->sizes[0].value))));
  }
}

RC_GTEST_PROP(Bounds, AreExactOrEnclosing, (uint64_t seed)) {
  for (uint64_t round = 0; round < 10; ++round) {
    const RandomNest nest(Random(seed).stream(round));
    RC_LOG() << nest.kernel;
    const Scope outer = Scope(nest.kernel).inside(nest.outer);
    const Scope inner = outer.inside(nest.inner).given(nest.guard.condition);
    const Expr& index = nest.store.indices[0];
    const Expr least = extreme_over(index, Extreme::Least, outer, inner).value();
    const Expr greatest = extreme_over(index, Extreme::Greatest, outer, inner).value();
    bool in_bounds = true;
    for (int64_t n = 1; n <= largest_size; ++n) {
      nest.for_each_iteration(n, [&](int64_t i, int64_t j) {
        const int64_t value = RandomNest::at(index, n, i, j);
        in_bounds &= value >= 0 && value < 14;
        RC_ASSERT((Interval{value, value}.within(inner.range(index))));
        RC_ASSERT((Interval{value, value}.within(
            {RandomNest::at(least, n, i, 0), RandomNest::at(greatest, n, i, 0)})));
      });
    }
    RC_ASSERT(inner.proves_in_bounds(index, integer(14)) == in_bounds);
  }
}

RC_GTEST_PROP(Samples, AreRealExecutions, (uint64_t seed)) {
  const RandomNest nest{Random(seed)};
  RC_LOG() << nest.kernel;
  const Scope inner = Scope(nest.kernel).inside(nest.outer).inside(nest.inner).given(nest.guard.condition);
  const auto sample = [&](Name name) { return sampled(variable(name), inner.frame()); };
  const Samples n = sample(nest.kernel->sizes[0].name);
  const Samples i = sample(nest.outer.var);
  const Samples j = sample(nest.inner.var);
  const Samples index = sampled(nest.store.indices[0], inner.frame());
  for (size_t k = 0; k < Samples::count; ++k) {
    if (((index.known >> k) & 1U) == 0) continue;
    bool happens = false;
    nest.for_each_iteration(n.values[k],
                            [&](int64_t x, int64_t y) { happens |= x == i.values[k] && y == j.values[k]; });
    RC_ASSERT(happens);
    RC_ASSERT(index.values[k] ==
              RandomNest::at(nest.store.indices[0], n.values[k], i.values[k], j.values[k]));
  }
}

TEST(WorkLimit, StopsAProofOnlyWhileItLives) {
  const Kernel kernel = parse_kernel("kernel k(N = 8) { inout A: i32[N]; for i in 0..N { A[i] = 1 } }");
  const Loop& loop = *kernel->body[0].as<Loop>();
  const auto proves = [&] { return Scope(kernel).inside(loop).proves(lt(variable(loop.var), loop.hi)); };
  {
    const WorkLimit none(0);
    EXPECT_THROW(proves(), WorkLimitReached);
  }
  EXPECT_TRUE(proves());
}

// "proved", "unproven", or the error.
std::string fate_of(std::string_view loop) {
  try {
    const Kernel kernel = parse_kernel(fmt::format(
        "fn twice(x: i64) -> i64 = 2 * x\n"
        "kernel k(N = 8, M = 3) {{ in P: i32[N]; inout A: i32[N * M + 64]; inout F: f32[N]\n{} }}",
        loop));
    EXPECT_EQ(parse_kernel(to_string(kernel)), kernel);
    return kernel->body.back().as<Loop>()->unproven.any() ? "unproven" : "proved";
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Marks, AreProvedOnLoading) {
  for (const char* loop : {
           "for i in 0..N vector 4 { A[i + 4] = A[i] }",
           "for i in 0..N vector 4 { A[i] = A[i + 1] }",
           "for i in 0..N vector 4 { A[P[i]] += 1 }",
           "for i in 0..N vector 4 { F[0] += 1.0 }",
           "for i in 0..N vector 4 { for k in 0..2 { A[i] = A[i] * 3 } }",
           "for i in 0..N parallel { tmp t: i32; t = A[i]; A[i] = t + 1 }",
           "for i in 0..N parallel { let k = twice(i); A[k] = A[k + 1] }",
           "for i in 0..N parallel { for j in 0..M { A[i * M + j] += 1 } }",
           "for i in 0..N * M parallel { A[i % N * M + i / N] += 1 }",
           "for i in 0..N parallel { A[i64(P[0]) + i] += 1 }",
           "for i in 0..8 parallel { A[i32(i) << 1] += 1 }",
       }) {
    EXPECT_EQ(fate_of(loop), "proved") << loop;
  }
}

TEST(Marks, ThatAreUnprovenAreSetAside) {
  for (const char* loop : {
           "for i in 0..N parallel { A[P[i]] = 1 }",
           "for i in 0..N vector 4 { A[i] = A[P[i]] }",
           "for i in 0..N parallel { let k = i * 4611686018427387904; A[k / 4611686018427387904 + 2] = 1 }",
           "for i in 0..N parallel { A[i32(i) * 1073741824 / 1073741824 + 2] = 1 }",
       }) {
    EXPECT_EQ(fate_of(loop), "unproven") << loop;
  }
}

TEST(Marks, ThatAreWrongAreErrors) {
  EXPECT_THAT(
      fate_of("for i in 1..N vector 4 { A[i] = A[i - 1] }"),
      HasSubstr("3:1: error: loop i cannot be marked 'vector 4': s0 writes A[i] at (i=1), and s0 reads it as "
                "A[i - 1] at (i=2)"));
  EXPECT_THAT(fate_of("for i in 0..N parallel { A[i + 8] = A[i] }"), HasSubstr("with N=9, M=1, s0 writes"));
  EXPECT_THAT(fate_of("for i in 0..N independent { A[0] += 1 }"),
              HasSubstr("cannot be marked 'independent'"));
  EXPECT_THAT(fate_of("for i in 0..N vector 2 { F[0] += 1.0; F[0] += 2.0 }"), HasSubstr("cannot be marked"));
  EXPECT_THAT(fate_of("for i in 0..N vector 2 { for k in 0..2 { A[0] = A[0] * 3 + P[i] } }"),
              HasSubstr("cannot be marked"));
}

}  // namespace
}  // namespace nestsmith
