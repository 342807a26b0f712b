// `show` and `list`, and the options that shape a kernel for any command.

#include <fmt/core.h>
#include <nestsmith/backends/native/isa.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/script.h>

#include "shell.h"

namespace nestsmith {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;
using Show = Shell;
using List = Shell;

TEST_F(Show, ReadsANameAFileOrStandardInput) {
  const std::string text = to_string(builtin_kernel("axpy").kernel());
  write("a b.nest", text);
  EXPECT_THAT(run("nestsmith show axpy"), testing::FieldsAre(0, text, ""));
  EXPECT_EQ(output_of("nestsmith show 'a b.nest'"), text);
  EXPECT_EQ(output_of("nestsmith show axpy | nestsmith show -"), text);
  EXPECT_EQ(json_of("nestsmith show axpy")["text"], text);
}

TEST_F(Show, AFileHidesABuiltInKernelButAFolderDoesNot) {
  write("axpy", "kernel mine() { out y: f32; y = 1.0 }");
  EXPECT_EQ(json_of("nestsmith show axpy")["kernel"], "mine");
  EXPECT_THAT(run("nestsmith show axpy --sizes real"),
              fails_with(2, "only built-in kernels have real sizes"));
  EXPECT_EQ(json_of("mkdir dot; nestsmith show dot")["kernel"], "dot");
}

TEST_F(Show, SuggestsANearKernel) {
  EXPECT_THAT(run("nestsmith show matmull"), fails_with(2, "did you mean 'matmul'?"));
  EXPECT_THAT(run("nestsmith show blur.nest"), fails_with(2, "did you mean 'blur'?"));
}

TEST_F(Show, SetsSizes) {
  EXPECT_EQ(json_of("nestsmith show --size M=010 --size=K=2 matmul")["sizes"],
            json({{"M", 10}, {"N", 19}, {"K", 2}}));
  EXPECT_EQ(json_of("nestsmith show matmul --size K=2 --sizes real")["sizes"],
            json({{"M", 512}, {"N", 512}, {"K", 2}}));
}

TEST_F(Show, RefusesBadSizes) {
  for (const char* value : {"0", "-1", "2147483648", "99999999999999999999999", "1.5", "0x10", "4k", ""}) {
    EXPECT_THAT(run(fmt::format("nestsmith show axpy --size N={}", value)),
                fails_with(2, "from 1 to 2147483647"));
  }
  EXPECT_THAT(run("nestsmith show axpy --size 4"), fails_with(2, "as in N=100"));
  EXPECT_THAT(run("nestsmith show axpy --size n=4"), fails_with(2, "did you mean 'N'?"));
  EXPECT_THAT(run("nestsmith show jacobi1d --size N=2"), fails_with(2, "N >= 3"));
}

TEST_F(Show, AppliesScriptsInTheOrderGiven) {
  write("second.steps", "split i_i by 4 into p q\n");
  const Kernel expected =
      transform(builtin_kernel("axpy").kernel(), "split i by 8; split i_i by 4 into p q; unroll q");
  EXPECT_EQ(output_of("nestsmith show axpy -e 'split i by 8' --steps second.steps -e 'unroll q'"),
            to_string(expected));
}

TEST_F(Show, ARefusedStepGivesCodeThreeAndItsPlace) {
  write("sum.steps", "# lanes\nreorder j i\n");
  write("wave.nest",
        "kernel wave(N = 5) { inout M: f32[N, N]\n for i in 1..N { for j in 0..N - 1 { M[i, j] = M[i - 1, j "
        "+ 1] } } }");
  EXPECT_THAT(run("nestsmith show wave.nest --steps sum.steps"),
              fails_with(3, "sum.steps:2: cannot reorder j i: illegal"));
  EXPECT_THAT(run("nestsmith run axpy -e 'split nowhere by 2' --json"), fails_with(3, "nowhere"));
  EXPECT_THAT(run("nestsmith show axpy -e 'spilt i by 2'"), fails_with(2, "did you mean 'split'?"));
}

TEST_F(Show, RelaxedLicensesAFloatReduction) {
  EXPECT_THAT(run("nestsmith show mttkrp -e 'reorder k j'"), fails_with(3, "illegal"));
  EXPECT_THAT(output_of("nestsmith show mttkrp -e 'reorder k j' --relaxed"), HasSubstr("relaxed"));
}

TEST_F(Show, RecordsRandomStepsThatReplay) {
  const std::string shown = output_of("nestsmith show blur --random-steps 5 --record blur.steps");
  EXPECT_NE(shown, output_of("nestsmith show blur"));
  EXPECT_EQ(shown, output_of("nestsmith show blur --steps blur.steps"));
  EXPECT_EQ(json_of("nestsmith show blur --random-steps 5")["steps"], read("blur.steps"));
  EXPECT_EQ(
      std::ranges::count(
          json_of("nestsmith show blur --random-steps 5 --max-steps 1")["steps"].get<std::string>(), '\n'),
      1);
  EXPECT_THAT(run("nestsmith show blur --random-steps 5 --record no/such.steps"),
              fails_with(2, "no/such.steps"));
  EXPECT_THAT(run("nestsmith show blur --random-steps 5 --record /dev/full"), fails_with(2, "/dev/full"));
}

TEST_F(Show, NotesGoToStandardError) {
  write("k.nest",
        "kernel k(N = 4) { in at: i32[N]; out y: f32[N]\nfor i in 0..N parallel { y[at[i]] = f32(i) } }");
  EXPECT_THAT(run("nestsmith show k.nest"),
              testing::FieldsAre(0, Not(HasSubstr("note")),
                                 HasSubstr("k.nest:2:1: note: the mark on loop i is unproven")));
  EXPECT_THAT(run("nestsmith show axpy -e simplify"),
              testing::FieldsAre(0, Not(HasSubstr("effect")), HasSubstr("no effect")));
}

TEST_F(Show, EmitsCThatCompiles) {
  EXPECT_THAT(output_of("nestsmith show dense --emit c | cc -c -x c - -o dense.o && nm dense.o"),
              HasSubstr(" T dense"));
}

TEST_F(Show, EmitsAssemblyForEachInstructionSet) {
  for (const Isa isa : supported_isas()) {
    const std::string text =
        output_of(fmt::format("nestsmith show axpy -e 'vectorize i' --emit asm --isa {}", name_of(isa)));
    EXPECT_THAT(text, HasSubstr(isa == Isa::Avx2 ? "vmulps ymm" : "vmulps zmm"));
  }
  EXPECT_THAT(run("nestsmith show axpy --emit asm --isa sse"), fails_with(2, "avx2, avx512"));
  EXPECT_THAT(run("nestsmith show axpy --emit rust"), fails_with(2, "nest, c, asm"));
}

TEST_F(List, NamesEveryKernelStepAndTarget) {
  EXPECT_EQ(json_of("nestsmith list kernels").size(), builtin_kernels().size());
  EXPECT_EQ(json_of("nestsmith list steps").size(), StepList::builtin().kinds().size());
  for (const auto& [topic, name] :
       std::map<std::string, std::string>{{"kernels", "matmul"}, {"steps", "split"}, {"targets", "self"}}) {
    std::vector<std::string> names;
    for (const json& entry : json_of("nestsmith list " + topic)) names.push_back(entry.at("name"));
    EXPECT_THAT(names, testing::Contains(name));
    EXPECT_THAT(output_of("nestsmith list " + topic), HasSubstr(name + " "));
  }
}

}  // namespace
}  // namespace nestsmith
