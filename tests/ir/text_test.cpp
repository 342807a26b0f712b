#include <gmock/gmock.h>
#include <nestsmith/ir/builder.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <pthread.h>

namespace nestsmith {
namespace {

using testing::HasSubstr;

std::string in_kernel(std::string_view body) {
  return fmt::format("kernel k(N = 4) {{\n  in X: f32[N]\n  inout A: i32[N]\n{}\n}}\n", body);
}

std::string reprinted(std::string_view body) {
  const Kernel kernel = parse_kernel(in_kernel(body));
  EXPECT_EQ(parse_kernel(to_string(kernel)), kernel);
  return to_string(kernel->body);
}

std::string parse_error(const std::string& text) {
  try {
    parse_kernel(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string repeated(std::string_view part, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += part;
  return text;
}

TEST(Text, PrintsWhatItRead) {
  const std::string text = R"(fn even(n: i32) -> bool movable = n == 0 || !odd(n - 1)
fn odd(n: i32) -> bool iterative = n != 0 && even(n - 1)

kernel all(N = 8) relaxed without value_numbering {
  assume N % 2 == 0
  in tmp: u8[N, 2]
  in a: f32
  out out: f32[N]

  for i in 0..N vector 4 parallel {
    tmp max: f32
    max = -inf
    best: max max= f32(tmp[i, 0] >>> 1) * a
    let k = i32(3)
    if likely even(tmp[i, 1] + k) {
      out[i] = max < 0.0 ? -max : fma(max, 1e-07, nan)
    } else if i > 2 {
      out[i] = 1.0
    } else {
      out[i] = 2.0
    }
  }
}
)";
  EXPECT_EQ(to_string(parse_kernel(text)), text);
}

TEST(Text, IndicesAreCanonical) {
  EXPECT_EQ(reprinted("let a = 1 + N * 2 - (N + 3)"), "let a = N - 2\n");
  EXPECT_EQ(reprinted("let a = -(N / 2) + 39"), "let a = 39 - N / 2\n");
  EXPECT_EQ(reprinted("let a = -(N / 2)"), "let a = -(N / 2)\n");
  EXPECT_EQ(reprinted("let a = (N % 3) * 2 + 7 / -2"), "let a = 2 * (N % 3) - 4\n");
  EXPECT_EQ(reprinted("let a = i64(A[9]) - i64(A[9])"), "let a = i64(A[9]) - i64(A[9])\n");
  EXPECT_EQ(reprinted("let a = N * 4611686018427387904 * 4"), "let a = 4611686018427387904 * N * 4\n");
}

TEST(Text, LiteralsTakeTheirTypeFromContext) {
  EXPECT_EQ(reprinted("let a = X[0] * (1 / 2)"), "let a = X[0] * (1.0 / 2.0)\n");
  EXPECT_EQ(reprinted("let a = f32(1 / 2)"), "let a = f32(0.0)\n");
  EXPECT_EQ(reprinted("let a = N > 1 ? 1 : f32(2)"), "let a = N > 1 ? f32(1.0) : 2.0\n");
  EXPECT_EQ(reprinted("let a = 1 < i32(2)"), "let a = i32(1) < 2\n");
  EXPECT_EQ(reprinted("A[0] = 0xFFFFFFFF + -2147483648"), "A[0] = -1 + -2147483648\n");
  EXPECT_EQ(reprinted("A[A[0]] = 1"), "A[A[0]] = 1\n");
}

TEST(Text, ReusedNamesGetSuffixes) {
  EXPECT_EQ(
      reprinted("for i in 0..1 {}; for i in 0..2 { A[i] = 0 }; for i_2 in 0..3 { s0: A[0] = 1 }"),
      "for i in 0..1 {\n}\nfor i_3 in 0..2 {\n  s0_2: A[i_3] = 0\n}\nfor i_2 in 0..3 {\n  s0: A[0] = 1\n}\n");
}

TEST(Text, NamesThatAreKeywordsPrintUnambiguously) {
  for (const char* body :
       {"tmp let: i32; let max: i32 = 1; let = max", "for let in 0..N { let min: bool = true }",
        "let likely = 1; if likely bool((likely + N) / 2 > 1) {}",
        "for unlikely in 0..N { if unlikely bool(-A[0] > 1) {} }",
        "tmp likely: i32; if likely bool(1 < A[0]) {}"}) {
    const Kernel kernel = parse_kernel(in_kernel(body));
    EXPECT_EQ(parse_kernel(to_string(kernel)), kernel);
  }
  const Kernel kernel =
      parse_kernel("fn likely(x: i64) -> i64 = x\n" + in_kernel("if likely bool((N + 1) / 2 > 1) {}"));
  EXPECT_EQ(parse_kernel(to_string(kernel)), kernel);
  EXPECT_THAT(reprinted("if likely 1 < A[0] {}"), HasSubstr("if likely 1 < A[0] {"));
}

TEST(Text, HowAFileWasSavedChangesNothing) {
  EXPECT_EQ(
      parse_kernel(
          "\xEF\xBB\xBF# caf\xC3\xA9\r\nkernel k(N = 4)\r\n{\r\n\tin X: f32[N]; inout A: i32[\r\nN]\r\n}"),
      parse_kernel(in_kernel("")));
}

TEST(Text, ErrorsShowThePlaceAndANearName) {
  EXPECT_EQ(parse_error(in_kernel("  for idx in 0..N { A[idz] = 0 }")),
            "<kernel>:4:23: error: unknown name 'idz'; did you mean 'idx'?\n"
            "    for idx in 0..N { A[idz] = 0 }\n"
            "                        ^");
}

TEST(Text, ErrorsNameTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"A[0] = X[0]", "4:8: error: A needs i32, but this is f32"},
      {"A[0] = 2.0", "'2.0' cannot be i32"},
      {"A[0] = 2147483648", "out of range for i32"},
      {"A[0] = A[0] + N", "'+' mixes i32 and i64"},
      {"X[0] = 1", "4:1: error: X is an input"},
      {"A[0, 1] = 1", "takes 1 subscript, not 2"},
      {"A[X[0]] = 1", "must be an integer, not f32"},
      {"let x = 1; x = 2", "immutable"},
      {"let x = sqr(X[0])", "did you mean 'sqrt'?"},
      {"fro i in 0..N {}", "did you mean 'for'?"},
      {"tmp t: f23", "did you mean 'f32'?"},
      {"for i in 0..N vector 3 {}", "power of two"},
      {"for i in 0..N { tmp t: f32[i] }", "only on the kernel's sizes"},
      {"for i in 0..N { tmp t: i32 }; A[0] = t", "'t' is not in scope"},
      {"assume N > 4", "4:1: error: the sizes break 'assume N > 4', N = 4"},
      {"a: A[0] = 1; a: A[1] = 1", "label 'a' is used twice"},
      {"A[0 = 1\nA[1] = 2", "expected ']'"},
      {"if N > 1 {", "1:17: error: this '{' is not closed"},
      {"A[0] = " + repeated("(", 100000), "limit of 2000"},
      {"A[0] = " + repeated("-", 100000), "limit of 2000"},
      {"A[0] = 1" + repeated(" + 1", 100000), "limit of 2000"},
      {repeated("if true {", 100000), "limit of 500"},
      {"if true {}" + repeated(" else if true {}", 100000), "limit of 500"},
      {repeated("for i in 0..1 {", 65) + repeated("}", 65), "limit of 64"},
  };
  for (const auto& [body, message] : cases) EXPECT_THAT(parse_error(in_kernel(body)), HasSubstr(message));
  EXPECT_THAT(parse_error(""), HasSubstr("1:1: error: expected a kernel"));
  EXPECT_THAT(parse_error("kernel k(N = 0) {}"), HasSubstr("1:14: error: size N must be from 1"));
}

// Each of these once took time that grew with the square of its length.
TEST(Text, RefusesListsPastTheirLimits) {
  const auto numbered = [](std::string_view pattern, int count = 2001) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
    return text;
  };
  EXPECT_THAT(parse_error("kernel k(" + numbered("N{} = 1,") + ") {}"),
              HasSubstr("more sizes than the limit of 2000"));
  EXPECT_THAT(parse_error(numbered("fn g{}() -> i32 = 1\n") + in_kernel("")),
              HasSubstr("more functions than"));
  EXPECT_THAT(parse_error("fn g(" + numbered("x{}: i32,") + ") -> i32 = 1"),
              HasSubstr("more parameters than"));
  EXPECT_THAT(parse_error(in_kernel("let sum = (" + numbered("N / 1{} + ", 1001) + "1) + (" +
                                    numbered("N % 1{} + ", 1001) + "1)")),
              HasSubstr("more terms in a sum"));
  EXPECT_THAT(parse_error(in_kernel("for i in 0..N vector 4 {" + repeated("A[i] = 1;", 5001) + "}")),
              HasSubstr("1:1: error: A has more pairs of accesses to compare than the limit of 25000000"));
}

// The test crashes if that is too little.
void on_a_small_stack(void (*work)()) {
#ifdef __SANITIZE_ADDRESS__
  constexpr size_t bytes = size_t{64} << 20U;
#else
  constexpr size_t bytes = size_t{3} << 20U;
#endif
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  const auto start = [](void* function) -> void* {
    (*static_cast<void (**)()>(function))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, start, static_cast<void*>(&work)), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Text, NestsToTheLimitsInTheStackThatTheDocsState) {
  on_a_small_stack([] {
    const auto nested = [](std::string_view opener, std::string_view closer, int times) {
      return "fn f(x: i32) -> i32 = x\n" +
             in_kernel(repeated("if N > 1 {", 498) + "A[0] = " + repeated(opener, times) + "A[0]" +
                       repeated(closer, times) + repeated("}", 498));
    };
    for (const auto& [opener, closer] : {std::pair("(", ")"),
                                         {"f(", ")"},
                                         {"abs(", ")"},
                                         {"1 + A[", "]"},
                                         {"1 - (", ")"},
                                         {"N > 1 ? 1 : ", ""}}) {
      EXPECT_EQ(parse_error(nested(opener, closer, 600)), "no error") << opener;
      EXPECT_THAT(parse_error(nested(opener, closer, 5000)), HasSubstr("limit of 2000")) << opener;
    }
    EXPECT_EQ(parse_error(nested("f(", ")", 1998)), "no error");
  });
}

TEST(Builder, GivesTheSameKernelAsText) {
  KernelBuilder b("k");
  const Expr n = b.size("N", 4);
  const auto x = b.in("X", Type::F32, {n});
  const auto a = b.inout("A", Type::I32, {n});
  b.loop("i", integer(0), n, [&](const Expr& i) {
    const Expr v = b.let("v", cast(Type::I32, x(i) * 2));
    b.branch(lt(i + 1, n), [&] { b.update(a(i + 1), Op::Add, v); }, [&] { b.store(a(i), v, "last"); });
  });
  EXPECT_EQ(b.build(), parse_kernel(in_kernel("for i in 0..N { let v = i32(X[i] * 2)\n"
                                              "if i + 1 < N { A[i + 1] += v } else { last: A[i] = v } }")));
  b.store(x(n), real(1, Type::F32));
  EXPECT_THROW(std::ignore = b.build(), Error);
}

}  // namespace
}  // namespace nestsmith
