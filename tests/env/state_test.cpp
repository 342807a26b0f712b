#include <gmock/gmock.h>
#include <nestsmith/env/state.h>
#include <nestsmith/ir/random.h>

namespace nestsmith {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Equality would overlook the walltime, and a reward that is missing.
std::string read_and_written(const std::string& csv) {
  return states_to_csv(read_states({"states.csv", csv}), false);
}

TEST(EnvState, EqualityIgnoresWalltimeAndSmallOrMissingRewards) {
  const EnvState state{"a", 1.0, 2, "x"};
  EXPECT_EQ(state, (EnvState{"a", 1.000001, 9, "x"}));
  EXPECT_EQ(state, (EnvState{"a", {}, 2, "x"}));
  EXPECT_NE(state, (EnvState{"a", 1.0001, 2, "x"}));
  EXPECT_NE(state, (EnvState{"b", 1.0, 2, "x"}));
  EXPECT_NE(state, (EnvState{"a", 1.0, 2, "y"}));
}

TEST(StateCsv, WritesCompilerGymsColumns) {
  const std::vector<EnvState> states = {{"a", -0.5, 1.25, "x y"}, {"b", {}, 0, "say \"so\", twice"}};
  EXPECT_EQ(states_to_csv(states),
            "benchmark,reward,walltime,commandline\na,-0.5,1.25,x y\nb,,0,\"say \"\"so\"\", twice\"\n");
}

TEST(StateCsv, ReadsAFileHoweverItWasSaved) {
  const std::string clean = "a,1.5,2,x y\nb,,0,\n";
  for (const char* saved : {
           "a,1.5,2,x y\nb,,,",
           "\xEF\xBB\xBF\x62\x65nchmark,reward,walltime,commandline\r\na,1.5,2,x y\r\nb,,,\r\n",
           "Command Line, WallTime ,REWARD,Benchmark\rx y, 2 ,+1.5,a\r,,,b\r",
           "sep=;\nbenchmark;reward;walltime;commandline\na;1,5;2;x y\nb;;;\n;;;\n",
           "a\t1.5\t2\tx y\nb\t\t\t\n",
           "Results,,,,\n\nbenchmark,note,reward,walltime,commandline\na,fine,1.5E0,2,x y,,\n\nb,,,,\n",
           "a,1.5,2,x y\nreward,benchmark,walltime,commandline\n\"\",\"b\",\"\",\"\"\n",
       }) {
    EXPECT_EQ(read_and_written(saved), clean) << saved;
  }
  EXPECT_EQ(read_and_written(""), "");
  EXPECT_EQ(read_and_written("a,1,2,p; q; r; s\n"), "a,1,2,\"p; q; r; s\"\n");
}

TEST(StateCsv, NamesTheLineAndTheCause) {
  const auto expect_error = [](const std::string& csv, const std::string& message) {
    EXPECT_THAT([&] { read_and_written(csv); }, ThrowsMessage<Error>(HasSubstr(message)));
  };
  expect_error("a,1,2,\"x\ny\"\nb,1,2\n", "states.csv:3:1: error: expected 4 columns");
  expect_error("a,1,2,x,y\n", "not 5");
  expect_error("a,one,2,x\n", "the reward must be a plain number");
  expect_error("a,nan,2,x\n", "the reward must be a plain number");
  expect_error("a,\"1,234\",2,x\n", "not '1,234'");
  expect_error("a,1,-2,x\n", "the walltime must be zero or more");
  expect_error(",1,2,x\n", "the benchmark is empty");
  expect_error("a,1,2,x\nb,1,2,\"x\n", "states.csv:2:1: error: a quotation mark");
  expect_error("benchmark,reward,walltime\na,1,2\n", "no column 'commandline'");
  expect_error("benchmark,reward,reward,walltime,commandline\n", "two columns are called 'reward'");
  expect_error(std::string("a\0,\0", 4), "not UTF-8");
  EXPECT_THROW(state_csv_row({"a", {}, -1, ""}), Error);
}

TEST(StateCsv, TextNeverBecomesAFormula) {
  EXPECT_EQ(state_csv_row({"=1+1", -1.0, 0, "-x"}), "'=1+1,-1,0,'-x\n");
  EXPECT_EQ(state_csv_row({"'@a", {}, 0, "'plain"}), "''@a,,0,'plain\n");
}

TEST(StateCsv, AnyStateRoundTrips) {
  Random random(1);
  const auto text = [&](int64_t shortest) {
    std::string made;
    for (int64_t n = random.between(shortest, 5); n > 0; --n)
      made += random.pick(std::string_view("a1=+-@'\" ,;\t\r\n"));
    return made;
  };
  for (int round = 0; round < 3000; ++round) {
    const EnvState state{text(1), static_cast<double>(random.between(-999, 999)) / 7, 0.1 * round, text(0)};
    const std::string csv = states_to_csv({&state, 1}, round % 2 == 0);
    const std::vector<EnvState> read = read_states({"", csv});
    ASSERT_THAT(read, testing::ElementsAre(state)) << csv;
    ASSERT_EQ(read[0].reward, state.reward);
    ASSERT_EQ(read[0].walltime, state.walltime);
  }
}

}  // namespace
}  // namespace nestsmith
