// The C back end against the interpreter. The C is built with warnings as errors, and traps on undefined
// behaviour.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nestsmith/backends/c/compiled.h>
#include <nestsmith/backends/c/emit.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/run/tensor.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/script.h>

#include <cmath>

#include "support/threads.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;
using testing::Not;

CCompileOptions strict(const std::string& level, int threads = 1) {
  return {.flags = {level, "-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror",
                    "-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error"},
          .threads = threads};
}

Arguments seeded(const Kernel& kernel) { return seeded_arguments(kernel, 1); }

// Gives how many of them faulted.
int expect_like_interpreter(const std::vector<Kernel>& kernels, const CCompileOptions& options,
                            Arguments (*arguments_for)(const Kernel&) = seeded) {
  const std::vector<CKernel> compiled = CKernel::compile(kernels, options);
  int faults = 0;
  for (size_t k = 0; k < kernels.size(); ++k) {
    SCOPED_TRACE(to_string(kernels[k]));
    Arguments expected = arguments_for(kernels[k]);
    Arguments actual = expected;
    const auto expected_fault = interpret(kernels[k], pointers_to(expected));
    const auto fault = compiled[k].run(pointers_to(actual));
    const auto describe = [](const std::optional<Fault>& found) {
      return found ? fmt::format("{}: {}", found->where.line, found->message) : "";
    };
    EXPECT_EQ(describe(fault), describe(expected_fault));
    faults += fault ? 1 : 0;
    for (size_t i = 0; !fault && i < actual.size(); ++i) {
      EXPECT_EQ(first_difference(actual[i].type(), actual[i].data(), expected[i].data(), actual[i].cells()),
                std::nullopt)
          << kernels[k]->arguments[i].name.text();
    }
  }
  return faults;
}

std::vector<Kernel> parse_all(std::initializer_list<std::string_view> texts) {
  std::vector<Kernel> kernels;
  for (const std::string_view text : texts) kernels.push_back(parse_kernel(text));
  return kernels;
}

// The first argument has 16 cells.
Arguments edge_values(const Kernel& kernel) {
  constexpr std::array<int64_t, 16> integers = {
      0, 1, -1, 2, -7, 31, 32, 63, 64, 255, -32769, 16777217, INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX};
  constexpr std::array<double, 16> floats = {0,     -0.0,     1,         -1.5,        0.1,    3,
                                             1e-40, 5e-324,   0x1p31,    -0x1p31 - 1, 0x1p63, -0x1p63,
                                             1e38,  HUGE_VAL, -HUGE_VAL, NAN};
  Arguments arguments = seeded(kernel);
  Tensor& values = arguments[0];
  for (size_t i = 0; i < integers.size(); ++i) {
    values.set(static_cast<int64_t>(i), is_float(values.type())
                                            ? convert(Scalar::of(floats[i]), Type::F64, values.type())
                                            : Scalar::of(integers[i]));
  }
  return arguments;
}

std::vector<std::string> uses_of_every_operator(Type type) {
  std::vector<std::string> uses;
  for (const OpInfo& op : all_ops()) {
    if (!accepts(op.operands, type) || op.op == Op::Cast || op.op == Op::Select) continue;
    if (is_builtin_function(op.op)) {
      uses.push_back(fmt::format("{}({})", op.text, std::string_view("a, b, a").substr(0, 3 * op.arity - 2)));
    } else {
      uses.push_back(fmt::format(fmt::runtime(op.arity == 1 ? "{}a" : "a {} b"), op.text));
    }
  }
  for (const char* to : {"i32", "i64", "f32", "f64"}) uses.push_back(fmt::format("{}(a)", to));
  uses.insert(uses.end(), {"a * b + a", "0 - a", "(a < b) ^ (a == b) | (a > b) & !(b != 1)"});
  return uses;
}

TEST(CBackend, MatchesOnEveryOperatorAndTypeAtEdgeValues) {
  std::vector<Kernel> kernels;
  for (const Type type :
       {Type::I8, Type::U8, Type::I16, Type::U16, Type::I32, Type::I64, Type::F32, Type::F64}) {
    std::string body;
    int row = 0;
    for (const std::string& use : uses_of_every_operator(loaded(type))) {
      body += fmt::format("R[{0}, i, j] = f64({1}); I[{0}, i, j] = i64({1})\n", row++, use);
    }
    row = 0;
    for (const Op op : update_ops) {
      if (accepts(info(op).operands, loaded(type)))
        body += fmt::format("U[{0}, i, j] = a; U[{0}, i, j] {1}= b\n", row++, info(op).text);
    }
    kernels.push_back(parse_kernel(
        fmt::format("kernel ops() {{ in X: {0}[16]; out R: f64[40, 16, 16]; out I: i64[40, 16, 16]; out U: "
                    "{0}[9, 16, 16]\n"
                    "for i in 0..16 {{ for j in 0..16 {{ let a = X[i]; let b = X[j]\n{1} }} }} }}",
                    name_of(type), body)));
  }
  EXPECT_EQ(expect_like_interpreter(kernels, strict("-O0"), edge_values), 0);
  EXPECT_EQ(expect_like_interpreter({kernels.end() - 2, kernels.end()}, {.flags = {"-O2", "-march=native"}},
                                    edge_values),
            0);
}

// Explicit vectors are only compiled where the flags allow their instructions.
CCompileOptions with_vectors(const std::string& level, int threads = 1) {
  CCompileOptions options = strict(level, threads);
  options.flags.emplace_back("-march=native");
  return options;
}

// Each use has a loop of its own, so that it gets as many lanes as its types allow.
TEST(CBackend, MatchesOnEveryOperatorInVectors) {
  std::vector<Kernel> kernels;
  for (const Type type : {Type::I8, Type::U16, Type::I32, Type::I64, Type::F32, Type::F64}) {
    std::vector<std::string> uses = uses_of_every_operator(loaded(type));
    if (is_integer(type))
      uses.insert(uses.end(), {"a / 7", "a % 7", "a / 8", "a % 8", "a << 9", "a >> 20", "a >>> 3"});
    std::string body;
    for (size_t row = 0; row < uses.size(); ++row) {
      body +=
          fmt::format("for j in 0..16 vector 16 {{ let a = X[j]; let b = Y[i + j]; R[{}, i, j] = {}({}) }}\n",
                      row, name_of(loaded(type)), uses[row]);
    }
    kernels.push_back(
        parse_kernel(fmt::format("kernel ops() {{ in X: {0}[16]; out R: {0}[{1}, 16, 16]; tmp Y: {0}[32]\n"
                                 "for y in 0..32 {{ Y[y] = X[y % 16] }}\nfor i in 0..16 {{\n{2} }} }}",
                                 name_of(type), uses.size(), body)));
    const std::string text = emit_c(kernels.back());
    EXPECT_THAT(text.substr(text.find("ops_kernel")), testing::ContainsRegex("ns_store_[a-z0-9_]*\\(R"));
  }
  EXPECT_EQ(expect_like_interpreter(kernels, with_vectors("-O0"), edge_values), 0);
}

TEST(CBackend, MatchesOnEachShapeOfVectorLoop) {
  constexpr auto bodies = std::to_array<std::string_view>({
      "B[i] = i > 0 && A[i - 1] > 0 ? A[i - 1] : 2",
      "if i % 3 == 1 { B[i] += A[i] } else if i + 1 < N { U[i] = U[i] * 3 + V[i + 1] }",
      "B[i] = A[2 * i] + A[4 * i + 3] + A[N - 1 - i] + A[5 * i] + f32(V[3 * i])",
      "B[i] = A[i64(V[i]) % N] + G[i, V[i] & 1] + G[i, 1]",
      "B[V[i] & 3] += A[i]; G[i, 0] = A[i]",
      "tmp t: u8; t = 250; for k in 0..3 { if V[i] > 80 * i32(k) { t += V[i + k] } }; U[i] = t",
      "U[i] = (V[i] + 2 * V[i + 1] + V[i + 2]) / 3",
      "U[i] = (V[i] < V[i + 1] ? min(V[i], U[i]) >> 1 : abs(V[i]) / 3) - (V[i] >> 9)",
      "U[i] = 200 * V[i] + 50 * V[i + 1] >> 8",
      "for k in 0..N / 4 { B[i] += S[i, 4 * k] - S[i, 4 * k + 1] * S[i, 4 * k + 2] / (S[i, 4 * k + 3] + 99) "
      "}",
      "for k in 0..N / 2 { B[i] += f32(D[i, 2 * k] - 2 * D[i, 2 * k + 1]) }",
      "tmp T: f32[3]; for k in 0..3 { T[k] = A[i + k] }; T[V[i] % 3] += 1; B[i] = T[0] - T[V[i] & 1]",
      "U[i] = V[i] - V[i / 2]; B[i] = A[i / 2]",
      "tmp t: i32; t = -V[i]; t += V[i + 1]; t max= 3; U[i] = t == 7 ? 1 : t",
      "G[i / 2, i % 2] += A[i]",
      "let x = twice(A[i]); B[i] = exp(x); B[N] += x",
  });
  std::vector<Kernel> kernels;
  for (const std::string_view body : bodies) {
    kernels.push_back(parse_kernel(fmt::format(
        "fn twice(x: f32) -> f32 = x + x\nkernel k(N = 63) {{ in A: f32[5 * N]; inout B: f32[N + 4]\n"
        "inout G: f32[N, 2]; in V: u8[3 * N + 2]; inout U: u8[N]; in S: f32[N, N]; in D: f64[N, N]\nfor i in "
        "0..N {{ {} }} }}",
        body)));
    Loop loop = *kernels.back()->body[0].as<Loop>();
    loop.marks.vector = kernels.size() % 2 == 0 ? 16 : 32;
    kernels.back() = kernels.back().with_body({statement(loop)});
    EXPECT_THAT(emit_c(kernels.back()), HasSubstr("#if defined(NS_VECTORS)")) << body;
  }
  // A kernel that has sizes is written for any, and one that has none as it would be for its current ones.
  for (size_t i = 0; i < bodies.size(); ++i) kernels.push_back(transform(kernels[i], "specialize"));
  EXPECT_EQ(expect_like_interpreter(kernels, {.flags = {"-Og", "-march=native", "-DNS_ANY_SIZES"}}), 0);
}

TEST(CBackend, BlamesTheLaneThatIsOutOfBounds) {
  const auto kernels = parse_all({
      "kernel k(N = 20) { in A: f32[N]; out B: f32[N]\nfor i in 0..N vector 8 { B[i] = A[i + 9] } }",
      "kernel k(N = 20) { in A: f32[N]; out B: f32[N]\nfor i in 0..N vector 8 { B[i] = A[i * i] } }",
  });
  EXPECT_EQ(expect_like_interpreter(kernels, with_vectors("-O0")), 2);
}

TEST(CBackend, MatchesOnBuiltinKernels) {
  std::vector<Kernel> kernels;
  for (const BuiltinKernel& builtin : builtin_kernels()) kernels.push_back(builtin.kernel());
  EXPECT_EQ(expect_like_interpreter(kernels, strict("-O0")), 0);
}

TEST(CBackend, MatchesOnGeneratedAndTransformedKernels) {
  std::vector<Kernel> kernels;
  for (uint64_t seed = 0; seed < 40; ++seed)
    kernels.push_back(randomize(generate_kernel(seed), seed, 6).kernel());
  EXPECT_EQ(expect_like_interpreter(kernels, strict("-O0")), 0);
}

TEST(CBackend, ReportsFaultsInTheInterpretersWords) {
  const auto kernels = parse_all({
      "kernel k(N = 4) { out A: i32[N, N]\nfor i in 0..N { for j in 0..N { A[i, j + i] = 1 } } }",
      R"(kernel k(N = 4) { in A: i32[N]; out y: i32; tmp T: i32[N]
         for i in 0..N { T[i] = i > 1 ? A[i + 1] : 0 }
         y = 0 })",
      "kernel k(N = 4) { out y: i32; tmp T: i32[N - 9, N - 9]; T[0, 0] = 1; y = 0 }",
      R"(kernel k(N = 4) { out A: i32[N]
         for i in 0..N parallel { tmp T: i32[N]; T[i + 1] = 0; A[i] = T[i + 1] } })",
      "fn f(n: i64) -> i64 = n <= 1 ? 1 : f(n - 1) + f(n - 2)\nkernel k() { out y: i64; y = f(20001) }",
  });
  EXPECT_EQ(expect_like_interpreter(kernels, strict("-O1")), 5);
}

TEST(CBackend, KeepsItsResultsWhenOptimized) {
  const auto kernels = parse_all({
      "fn f(n: i64) -> i64 = n <= 1 ? 1 : f(n - 1) % 1000 + n\nkernel deep() { out y: i64; y = f(20000) }",
      "kernel large() { out y: i32; tmp T: i32[4000000]; T[3999999] = 2; y = T[3999999] + 1 }",
      "kernel near(N = 99) { inout A: i32[N + 2]; for i in 0..N vector 2 { A[i + 2] = A[i] + 1 } }",
      "kernel sum(N = 99) { in A: f32[N]; inout y: f32; for i in 0..N vector 8 { y += A[i] } }",
      R"(kernel axpy(N = 99) { in a: f32; in X: f32[N]; inout Y: f32[N]
         for i in 0..N vector 8 { Y[i] += a * X[i] } })",
      "kernel wide(N = 3) { out y: i64; y = (N > 2 ? 2000000000 : 1) * 2000000000 + (1 << N * 20) }",
  });
  EXPECT_EQ(
      expect_like_interpreter(kernels, {.flags = {"-O3", "-march=native", "-Wall", "-Wextra", "-Werror"}}),
      0);
}

TEST(CBackend, RunsParallelLoopsOnThreads) {
  const auto kernels = parse_all({
      R"(kernel k(N = 50) { in A: f32[N, N]; out B: f32[N]; for i in 0..N parallel {
         tmp T: f32[N]; for j in 0..N parallel { T[j] = A[j, i] }
         B[i] = 0.0; for l in 0..N { B[i] += T[l] }
         } })",
      "kernel k(N = 50) { out A: i32[N]; for i in 0..N parallel { A[i + 1] = 1 } }",
  });
  const std::set<std::string> before = threads_of_process();
  EXPECT_EQ(expect_like_interpreter(kernels, strict("-O1")), 1);
  EXPECT_EQ(threads_started_since(before), 0);
  EXPECT_EQ(expect_like_interpreter(kernels, strict("-O1", 3)), 1);
  EXPECT_EQ(threads_started_since(before), 2);
}

TEST(CBackend, RenamesWhatCHasTaken) {
  const auto kernels = parse_all({
      R"(fn free(int: f32, unused: i32) -> f32 = sqrt(abs(int))
         fn never() -> i32 = 1
         kernel main(NULL = 3, INT32_MAX = 2) { in sqrtf: f32[NULL]; in v_int: i32; in int: i32
         out linux: f32[NULL]
         tmp calloc: f32[NULL]; let ns_status = int + v_int; let _Bool = 1
         for int64_t in 0..NULL { calloc[int64_t] = free(sqrtf[int64_t], ns_status)
           linux[int64_t] = calloc[int64_t] } })",
  });
  EXPECT_EQ(expect_like_interpreter(kernels, strict("-O0")), 0);
  EXPECT_THAT(emit_c(kernels[0]), HasSubstr("int main_kernel("));
  EXPECT_THROW(emit_c(kernels[0], {.function = "f(); int g"}), Error);
}

TEST(CBackend, WritesPlainCWhereThatIsSafe) {
  const std::string text = emit_c(
      parse_kernel("kernel blur(M = 4, N = 8) { in A: u8[M, N + 1]; out B: u8[M, N]\n"
                   "for i in 0..M { for j in 0..N vector 8 { B[i, j] = (A[i, j] + A[i, j + 1]) / 2 } } }"));
  EXPECT_THAT(
      text,
      HasSubstr("NS_VECTOR\n    for (int64_t j = 0; j < N; j++) {\n"
                "      B[i * N + j] = (uint8_t)((A[i * (N + 1) + j] + A[i * (N + 1) + (j + 1)]) / 2);"));
  EXPECT_THAT(text, Not(HasSubstr("static inline int")));
  EXPECT_THAT(text, Not(HasSubstr("out of bounds")));
}

TEST(CBackend, NamesACompilerThatIsMissingOrFails) {
  const Kernel kernel = parse_kernel("kernel k() { out y: i32; y = 1 }");
  EXPECT_THAT([&] { (void)CKernel(kernel, {.compiler = {"no-such-cc"}}); },
              testing::ThrowsMessage<Error>(HasSubstr("cannot start the C compiler 'no-such-cc'")));
  EXPECT_THAT([&] { (void)CKernel(kernel, {.flags = {"--no-such-flag"}}); },
              testing::ThrowsMessage<Error>(HasSubstr("--no-such-flag")));
}

}  // namespace
}  // namespace nestsmith
