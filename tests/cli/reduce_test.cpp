// `reduce` and `replay` on the finding of an outside target, and the commands in its README.

#include "shell.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;

class SavedFindings : public Shell {
 protected:
  SavedFindings() {
    EXPECT_EQ(
        run("nestsmith fuzz median --cases 1 --max-steps 0 --jobs 1 --target \"nest:sed 's/ min(/ max(/'\" "
            "--out out; mv out/target-min* f && nestsmith show median > f/kernel.nest && rm f/inputs.json")
            .code,
        0);
  }
};

TEST_F(SavedFindings, AreReducedInPlaceWithCommandsThatWork) {
  write("f/notes", "mine");
  const Outcome outcome = run("cd f && { nestsmith reduce .; cat notes; }");
  EXPECT_THAT(outcome.err, HasSubstr("running nest:sed"));
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("target-min: from [0-9]+ lines and 1 step to 5 lines and 1 step\nmine"));

  std::vector<Outcome> shown;
  std::istringstream readme(read("f/README.md"));
  for (std::string line; std::getline(readme, line);) {
    if (line.starts_with("    nestsmith ")) shown.push_back(run("cd f && " + line));
  }
  ASSERT_EQ(shown.size(), 4);
  EXPECT_EQ(shown[0].code, 1) << shown[0];
  EXPECT_THAT(shown[1].out, testing::StartsWith("different"));
  EXPECT_THAT(shown[2].out, testing::EndsWith(" = 0\n"));
  EXPECT_THAT(shown[3].out, testing::EndsWith(" = 1\n"));
}

TEST_F(SavedFindings, StayAsTheyAreWithAMendedTarget) {
  const std::string before = read("f/kernel.nest") + read("f/finding.json");
  EXPECT_EQ(json_of("nestsmith replay f --target nest:cat").at("fails"), false);
  EXPECT_EQ(json_of("nestsmith reduce f --target nest:cat").at("fails"), false);
  EXPECT_EQ(read("f/kernel.nest") + read("f/finding.json"), before);
  EXPECT_THAT(run("nestsmith reduce f --target self"), fails_with(2, "cannot stand in"));
  EXPECT_THAT(run("nestsmith reduce nowhere"), fails_with(2, "does not hold a finding"));
}

TEST_F(SavedFindings, KeepTheBestSoFarOnCtrlC) {
  write("interrupt",
        "echo >> calls; [ $(wc -l < calls) = 40 ] && kill -INT $(cat pid) && exec sleep 60\nsed 's/ min(/ "
        "max(/'");
  const Outcome outcome =
      run("sh -c 'echo $$ > pid; exec nestsmith reduce f --target \"nest:sh interrupt\"'");
  EXPECT_THAT(outcome.out, HasSubstr("stopped early"));
  EXPECT_LT(read("f/kernel.nest").size(), output_of("nestsmith show median").size());
  EXPECT_EQ(run("nestsmith replay f").code, 1);
}

}  // namespace
}  // namespace nestsmith
