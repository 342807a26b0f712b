// `generate --features`, `generate --mutate` and `list features`.

#include "shell.h"

namespace nestsmith {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

using Generate = Shell;

TEST_F(Generate, TakesOrLeavesFeatures) {
  const std::string pipeline = output_of("nestsmith generate --seed 3 --features pipelines");
  EXPECT_THAT(pipeline, HasSubstr("tmp T"));
  EXPECT_THAT(output_of("nestsmith generate --seed 3 --features -temporaries,-lets"), Not(HasSubstr("tmp ")));
  const auto used = json_of("nestsmith generate --seed 3 --features pipelines").at("features");
  EXPECT_EQ(used, nlohmann::json({"temporaries", "pipelines"}));
  EXPECT_THAT(run("nestsmith generate --features pipeline"), fails_with(2, "did you mean 'pipelines'"));
}

TEST_F(Generate, MutatesAKernelFromAnySource) {
  const std::string mutant = output_of("nestsmith generate --seed 2 --mutate matmul");
  EXPECT_THAT(mutant, HasSubstr("kernel matmul("));
  EXPECT_NE(mutant, output_of("nestsmith show matmul"));
  EXPECT_EQ(output_of("nestsmith show matmul | nestsmith generate --seed 2 --mutate -"), mutant);
  EXPECT_EQ(run("nestsmith generate --mutate absent.nest").code, 2);
}

TEST_F(Generate, ListsFeaturesWithTheirNeeds) {
  EXPECT_THAT(output_of("nestsmith list features"), HasSubstr("mutations"));
  for (const auto& entry : json_of("nestsmith list features")) {
    if (entry.at("name") != "recursion") continue;
    EXPECT_THAT(entry.at("needs").get<std::vector<std::string>>(), Contains("functions"));
    return;
  }
  ADD_FAILURE() << "recursion is not listed";
}

}  // namespace
}  // namespace nestsmith
