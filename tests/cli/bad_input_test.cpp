// Files as people really save them change nothing, and anything else is an error that names its cause.

#include <fmt/format.h>
#include <nestsmith/backends/native/isa.h>
#include <nestsmith/ir/random.h>

#include "shell.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;
using BadInput = Shell;

const std::string tidy_kernel =
    "# Doubles.\n"
    "kernel twice(N = 6) {\n"
    "  inout x: f32[N]\n"
    "  for i in 0..N {\n"
    "    x[i] *= 2.0\n"
    "  }\n"
    "}\n";
const std::string tidy_script = "# Pairs.\nsplit i by 2 into a b\nunroll b\n";

std::string replaced(const std::string& text, char old, std::string_view with) {
  std::string result;
  for (const char c : text) result += c == old ? with : std::string_view(&c, 1);
  return result;
}

std::string repeated(std::string_view text, size_t count) {
  return replaced(std::string(count, '.'), '.', text);
}

std::vector<std::string> saved_forms(const std::string& text) {
  return {replaced(text, '\n', "\r\n"),
          replaced(text, '\n', "\r"),
          "\xEF\xBB\xBF" + text,
          replaced(text, ' ', "\t"),
          replaced(text, '\n', " # größe × 2, 行列\n"),
          replaced(text, '\n', " # Latin-1: gr\xF6\xDF\n"),
          replaced(text, '\n', "  \n\n"),
          text.substr(0, text.size() - 1)};
}

TEST_F(BadInput, TheWayAFileIsSavedChangesNothing) {
  const std::string command = "nestsmith show k.nest --steps k.steps";
  write("k.nest", tidy_kernel);
  write("k.steps", tidy_script);
  const std::string expected = output_of(command);
  EXPECT_THAT(expected, HasSubstr("for a in"));
  for (size_t form = 0; form < saved_forms(tidy_kernel).size(); ++form) {
    write("k.nest", saved_forms(tidy_kernel)[form]);
    write("k.steps", saved_forms(tidy_script)[form]);
    EXPECT_EQ(output_of(command), expected) << "form " << form;
  }
}

TEST_F(BadInput, AnErrorShowsItsPlace) {
  write("k.nest", "kernel k(N = 4) {\r\n  in data: f32[N]\r\n  out y: f32\r\n  y = dta[0]\r\n}\r\n");
  const Outcome outcome = run("nestsmith show k.nest");
  EXPECT_THAT(outcome, fails_with(2, "did you mean 'data'?\n    y = dta[0]\n        ^\n"));
  EXPECT_THAT(outcome.err, testing::StartsWith("k.nest:4:7: error: "));
}

TEST_F(BadInput, BinaryJunkIsALocatedError) {
  Random random(1);
  for (int trial = 0; trial < 5; ++trial) {
    std::string junk(1, '\0');
    while (junk.size() < 2000) junk += static_cast<char>(random.below(256));
    write("junk", junk);
    EXPECT_THAT(run("nestsmith show junk"), fails_with(2, "junk:1:1: error: "));
    EXPECT_THAT(run("nestsmith show axpy --steps junk"), fails_with(2, "junk:1:"));
    EXPECT_THAT(run("nestsmith run axpy --inputs junk"), fails_with(2, "junk"));
  }
}

TEST_F(BadInput, AnEmptyFileIsNoKernelButIsAScript) {
  write("empty", "");
  EXPECT_THAT(run("nestsmith show empty"), fails_with(2, "empty:1:1: error: "));
  EXPECT_THAT(run("nestsmith show -"), fails_with(2, "<stdin>:1:1: error: "));
  EXPECT_THAT(run("nestsmith show ''"), fails_with(2, "empty"));
  EXPECT_THAT(run("nestsmith run axpy --inputs empty"), fails_with(2, "empty"));
  EXPECT_EQ(output_of("nestsmith show axpy --steps empty -e ''"), output_of("nestsmith show axpy"));
}

TEST_F(BadInput, FoldersAndMissingFilesAreNamed) {
  for (const std::string command : {"show", "show axpy --steps", "run axpy --inputs"}) {
    const Outcome outcome = run("mkdir -p some; nestsmith " + command + " some");
    EXPECT_THAT(outcome, fails_with(2, "some: "));
    EXPECT_THAT(outcome.err, testing::ContainsRegex("is a folder|Is a directory"));
    EXPECT_THAT(run("nestsmith " + command + " absent"), fails_with(2, "absent"));
  }
}

TEST_F(BadInput, StandardInputServesOnce) {
  write("k.nest", tidy_kernel);
  EXPECT_THAT(run("nestsmith show - --steps - <k.nest"), fails_with(2, "standard input"));
  EXPECT_THAT(run("nestsmith show - <&-"), fails_with(2, "cannot read <stdin>"));
}

TEST_F(BadInput, LimitsAreNamed) {
  EXPECT_THAT(run("nestsmith show /dev/zero"), fails_with(2, "limit of 16 MiB"));
  EXPECT_THAT(run("nestsmith show axpy --steps /dev/zero"), fails_with(2, "limit of 16 MiB"));
  EXPECT_THAT(run("nestsmith run transpose --size M=2147483647 --size N=2147483647"), fails_with(2, "limit"));
  EXPECT_THAT(run("nestsmith show axpy --size N=2000000000 -e 'specialize; unroll i'"),
              fails_with(3, "limit"));
  constexpr size_t deep = 100000;
  for (const std::string& body :
       {"y = " + repeated("(", deep) + "1" + repeated(")", deep), "y = " + repeated("-", deep) + "x",
        "y = x" + repeated(" + x", deep), repeated("if x > 0.0 {", deep) + repeated("}", deep),
        repeated("for i in 0..2 {", deep) + repeated("}", deep)}) {
    write("deep.nest", fmt::format("kernel k() {{ in x: f32; out y: f32\n{} }}", body));
    EXPECT_THAT(run("nestsmith show deep.nest"), fails_with(2, "limit")) << body.substr(0, 20);
  }
}

class EachRunner : public Shell, public testing::WithParamInterface<std::string> {
  void SetUp() override {
    if (GetParam() == "bench" && supported_isas().empty())
      GTEST_SKIP() << "this processor has no native back end";
  }
};

TEST_P(EachRunner, ReportsAnAccessOutOfBounds) {
  write("k.nest", "kernel k(N = 20) {\n  out y: f32[N]\n  for i in 0..N {\n    y[i + 1] = 1.0\n  }\n}\n");
  for (const char* steps : {"", "vectorize i"}) {
    EXPECT_THAT(run(fmt::format("nestsmith {} k.nest -e '{}'", GetParam(), steps)),
                fails_with(2, "k.nest:4:5: error: "));
  }
}

TEST_P(EachRunner, ReportsABadSubscriptAmongTheInputs) {
  write("in.json", R"({"row": [0, -1]})");
  EXPECT_THAT(run("nestsmith " + GetParam() + " spmm --size E=2 --inputs in.json"),
              fails_with(2, "spmm:12:7: error: "));
}

TEST_P(EachRunner, ReportsRecursionWithoutEnd) {
  write("k.nest", "fn f(n: i64) -> i64 = f(n + 1) + 1\nkernel k() { out y: i64; y = f(0) }");
  EXPECT_THAT(run("nestsmith " + GetParam() + " k.nest"), fails_with(2, "20000"));
}

INSTANTIATE_TEST_SUITE_P(Commands, EachRunner,
                         testing::Values("run --backend reference", "run --backend native", "run --backend c",
                                         "bench"));

}  // namespace
}  // namespace nestsmith
