// `parallel` loops on threads.

#include <nestsmith/backends/thread_pool.h>
#include <nestsmith/ir/limits.h>
#include <sys/wait.h>

#include <future>

#include "native_fixture.h"
#include "support/threads.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class NativeThreads : public NativeTest {
 protected:
  // The loops `i` and `inner` are parallel.
  static Kernel parallel(const std::string& text, int width = 0) {
    const Kernel kernel = with_forced_marks(parse_kernel(text), "inner", {.parallel = true});
    return with_forced_marks(kernel, "i", {.vector = width, .parallel = true});
  }

  static std::string mismatch_on(int threads, const Kernel& kernel) {
    const Arguments inputs = seeded_arguments(kernel, 1);
    Arguments expected = inputs;
    if (const auto fault = interpret(kernel, pointers_to(expected))) return fault->message;
    return departure(NativeKernel(kernel, {.threads = threads}), inputs, expected, {}, true);
  }

  static void expect_right(const std::string& text) {
    for (const int width : {0, 4, 16}) {
      const Kernel kernel = parallel(text, width);
      EXPECT_EQ(native_mismatch(kernel), "");
      for (const int threads : {2, 5}) EXPECT_EQ(mismatch_on(threads, kernel), "") << text;
    }
  }

  static std::string fault_of(const Kernel& kernel, const NativeOptions& options) {
    Arguments arguments = seeded_arguments(kernel, 1);
    const std::optional<Fault> fault = NativeKernel(kernel, options).run(pointers_to(arguments));
    return fault ? fault->message : "";
  }

  static Kernel doubling() {
    return parallel("kernel k(N = 999) { inout A: i32[N]; for i in 0..N { A[i] *= 2 } }");
  }
};

// In a fresh process, where the pool has not yet started.
TEST_F(NativeThreads, StartOnlyWhenAskedFor) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
    GTEST_SKIP() << "there is one core";
  const auto report = [] {
    const std::set<std::string> before = threads_of_process();
    for (const NativeOptions& options : {NativeOptions{}, {.threads = 2, .pooled = false}, {.threads = 2}}) {
      fault_of(doubling(), options);
      fmt::print(stderr, "{} ", threads_started_since(before));
    }
    _exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(report(), testing::ExitedWithCode(0), "0 0 1 ");
}

TEST_F(NativeThreads, AreLimitedInNumber) {
  EXPECT_EQ(mismatch_on(most_threads, doubling()), "");
  for (const int threads : {0, most_threads + 1}) {
    EXPECT_THAT([&] { fault_of(doubling(), {.threads = threads}); },
                ThrowsMessage<Error>(HasSubstr("from 1 to 1024")));
  }
}

TEST_F(NativeThreads, CoverEachIterationOnce) {
  for (const std::string_view range :
       {"0..0", "3..4", "-5..-3", "-7..100", "n % 5..n % 5 + 67", "9..n % 3"}) {
    expect_right(
        fmt::format("kernel k() {{ in m: i64; inout A: i64[120]; let n = m * m\n"
                    "  for i in {} {{ A[i + 7] += i + 1000 }} }}",
                    range));
  }
}

TEST_F(NativeThreads, SeeTheValuesAndTemporariesAroundThem) {
  expect_right(R"(kernel k(N = 37) { in A: f32[N]; in n: i32; inout B: f64[3, N]; out C: u8[N]; out last: f32
    tmp scale: f32; tmp T: f32[N]
    scale = A[0]
    for t in 0..3 {
      let even = t % 2 == 0; let x = A[t]; let y = f64(n); let row = 2 - t; let one = 1; let m = n + 1
      scale += x
      for i in t..N { T[i] = even ? A[i] * scale : x; B[row, i] += y; C[i] = m + i32(one) }
      scale += T[5]
    }
    last = scale + T[N - 1] })");
}

TEST_F(NativeThreads, HaveTheirOwnTemporariesAndNestInOrder) {
  expect_right(R"(kernel k(N = 150) { in A: i32[N, N]; out B: i32[N]
    for i in 0..N {
      tmp T: i32[N]
      for inner in 0..N { T[inner] = A[inner, i] }
      B[i] = 0
      for l in 0..N { B[i] = B[i] * 3 + T[(l * 7) % N] }
    } })");
}

// Storing back a cell's old value would undo another thread's store to it. Here it would crash.
TEST_F(NativeThreads, StoreOnlyWhereTheKernelDoes) {
  const Kernel kernel = parallel(R"(kernel k(N = 8, M = 50) { in A: i32[M]; inout S: i32[2]
    for i in 0..N { for j in 0..M { if A[j] > 1000 + i32(i) { S[1] += A[j] } } } })");
  Arguments arguments = seeded_arguments(kernel, 1);
  void* const read_only = mmap(nullptr, 8, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (const int width : {0, 16}) {
    const NativeKernel native(with_forced_marks(kernel, "j", {.vector = width}), {.threads = 2});
    EXPECT_FALSE(native.run(std::array{arguments[0].data(), read_only}));
  }
  munmap(read_only, 8);
}

TEST_F(NativeThreads, RecurseToTheLimitOnEachThread) {
  const Kernel kernel = parallel(R"(fn depth(n: i64) -> i64 = n <= 1 ? 1 : depth(n - 1) + 1
    kernel k(N = 1) { out R: i64[6]; for i in 0..6 { deep: R[i] = depth(N - i % 2) } })");
  const auto of_depth = [&](int64_t depth) { return kernel.with_sizes(std::array{Size{Name("N"), depth}}); };
  EXPECT_EQ(mismatch_on(3, of_depth(limits::call_depth)), "");
  EXPECT_THAT(fault_of(of_depth(limits::call_depth + 1), {.threads = 3}), HasSubstr("deep calls depth"));
}

TEST_F(NativeThreads, ReportTheFaultThatComesFirstInOrder) {
  for (const int width : {0, 16}) {
    const Kernel kernel =
        parallel("kernel k() { in A: f32[300]; out B: f32[999]; for i in 0..999 { B[i] = A[i] } }", width);
    const std::string in_order = fault_of(kernel, {});
    EXPECT_THAT(in_order, HasSubstr("index 300 is"));
    for (int run = 0; run < 20; ++run) EXPECT_EQ(fault_of(kernel, {.threads = 3}), in_order);
  }
}

TEST_F(NativeThreads, ShareOneBudget) {
  const Kernel kernel = parallel(R"(kernel k() { inout R: i64[10]
    for i in 0..10 { for j in 0..i { R[i] += j } }
    for after in 0..5 { R[after] = 0 } })");
  EXPECT_EQ(fault_of(kernel, {.budget = 60, .threads = 3}), "");
  for (const int64_t budget : {5, 12, 54, 59}) {
    EXPECT_THAT(fault_of(kernel, {.budget = budget, .threads = 3}), HasSubstr("budget")) << budget;
  }
}

TEST_F(NativeThreads, ServeSeveralCallersAtOnce) {
  auto other = std::async(std::launch::async, [] { return mismatch_on(3, doubling()); });
  EXPECT_EQ(mismatch_on(3, doubling()), "");
  EXPECT_EQ(other.get(), "");
}

TEST_F(NativeThreads, WorkOnBothSidesOfAFork) {
  ASSERT_EQ(mismatch_on(3, doubling()), "");
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(mismatch_on(3, doubling()).empty() ? 0 : 1);
  }
  EXPECT_EQ(mismatch_on(3, doubling()), "");
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace nestsmith
