// `check`.

#include "shell.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;

class Check : public Shell {
 protected:
  void write_kernel(const std::string& name, const std::string& statement) const {
    write(name,
          "kernel k(N = 3) {\n  in A: i32[N]; out B: i32[N]\n  for i in 0..N { " + statement + " }\n}\n");
  }
};

TEST_F(Check, ProvesStepsAtTheSizesThatItNames) {
  EXPECT_EQ(output_of("nestsmith check axpy --size N=7 -e 'split i by 4; specialize'"),
            "proved for all inputs at N = 7\n");
  EXPECT_EQ(output_of("nestsmith check dot dot --size N=40 --relaxed -e 'vectorize i'"),
            "proved for all inputs at N = 40, up to the rounding that `relaxed` allows\n");
  const auto report = json_of("nestsmith check matmul --random-steps 2 --max-steps 1 --other-sizes 2");
  EXPECT_EQ(report.at("verdict"), "proved");
  EXPECT_EQ(report.at("checks").size(), 3);
}

TEST_F(Check, SaysHowManyInputsItTested) {
  write_kernel("a.nest", "B[i] = A[i] % 2");
  write("b.nest", "kernel other() { out B: i32[3]; in A: i32[3]; for i in 0..3 { B[i] = A[i] & 1 } }");
  EXPECT_EQ(output_of("nestsmith check a.nest b.nest"), "tested on 400 inputs at N = 3\n");
  EXPECT_EQ(json_of(R"(nestsmith check a.nest b.nest --inputs '{"A": [1, 2, 3]}')").at("tested_inputs"), 401);
}

TEST_F(Check, GivesAnInputThatShowsADifference) {
  write_kernel("a.nest", "B[i] = A[i]");
  write_kernel("b.nest", "B[i] = A[i] == 777 && i == 1 ? 0 : A[i]");
  const Outcome text = run("nestsmith check a.nest b.nest --save-input input.json");
  EXPECT_EQ(text.code, 1);
  EXPECT_THAT(text.out,
              HasSubstr("different at N = 3\n  B[1] is 777 in the first kernel, and 0 in the second"));
  EXPECT_EQ(json_of("nestsmith run a.nest --inputs input.json").at("outputs").at("B").at(1), 777);
  EXPECT_EQ(json_of("nestsmith run b.nest --inputs input.json").at("outputs").at("B").at(1), 0);

  const auto report = nlohmann::json::parse(run("nestsmith check a.nest b.nest --json").out);
  EXPECT_EQ(report.at("verdict"), "different");
  EXPECT_EQ(report.at("cell"), "B[1]");
  EXPECT_EQ(report.at("first"), 777);
  EXPECT_EQ(report.at("second"), 0);
  EXPECT_EQ(report.at("inputs"), nlohmann::json::parse(read("input.json")));
}

TEST_F(Check, NamesBadInput) {
  write_kernel("a.nest", "B[i] = A[i]");
  write_kernel("past.nest", "B[i] = A[i + 1]");
  write("wide.nest", "kernel k(N = 3) { in A: i64[N]; out B: i32[N] }");
  EXPECT_THAT(run("nestsmith check a.nest"), fails_with(2, "needs two kernels"));
  EXPECT_THAT(run("nestsmith check a.nest past.nest"), fails_with(2, "past.nest:3:"));
  EXPECT_THAT(run("nestsmith check past.nest a.nest"), fails_with(2, "past.nest:3:"));
  EXPECT_THAT(run("nestsmith check a.nest wide.nest"),
              fails_with(2, "A: i32[3] where the second has A: i64[3]"));
  EXPECT_THAT(run("nestsmith check dot -e 'reverse i'"), fails_with(3, "illegal"));
}

}  // namespace
}  // namespace nestsmith
