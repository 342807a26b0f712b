// What all commands share: help, usage errors, and a standard output that fails.

#include <fmt/core.h>
#include <nestsmith/transforms/step_list.h>

#include "shell.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;
using Usage = Shell;

std::vector<std::string> section_of(const std::string& help, const std::string& heading) {
  std::istringstream text(help.substr(help.find(heading) + heading.size()));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line) && !line.empty();) lines.push_back(line.substr(2));
  return lines;
}

TEST_F(Usage, EveryCommandHasJsonAndAnExample) {
  const auto lines = section_of(output_of("nestsmith --help"), "Commands:\n");
  ASSERT_FALSE(lines.empty());
  for (const std::string& line : lines) {
    const std::string command = "nestsmith " + line.substr(0, line.find(' '));
    const std::string help = output_of(command + " --help");
    EXPECT_THAT(help, HasSubstr("--json"));
    EXPECT_THAT(section_of(help, "Examples:\n"), testing::Contains(HasSubstr(command)));
  }
}

TEST_F(Usage, HelpHasEveryStepOfTheList) {
  std::vector<std::string> usages;
  for (const StepKind& kind : StepList::builtin().kinds()) usages.push_back(kind.usage());
  EXPECT_EQ(section_of(output_of("nestsmith --help"), "what each does):\n"), usages);
}

TEST_F(Usage, PrintsTheVersion) {
  EXPECT_THAT(output_of("nestsmith --version"),
              testing::MatchesRegex("nestsmith [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(Usage, NamesWhatIsWrong) {
  EXPECT_THAT(run("nestsmith"), fails_with(2, "Usage: nestsmith"));
  EXPECT_THAT(run("nestsmith lsit"), fails_with(2, "did you mean 'list'?"));
  EXPECT_THAT(run("nestsmith ''"), fails_with(2, "unknown command"));
  EXPECT_THAT(run("nestsmith --json list kernels"), fails_with(2, "unknown option '--json'"));
  EXPECT_THAT(run("nestsmith list"), fails_with(2, "is required"));
  EXPECT_THAT(run("nestsmith list kernel"), fails_with(2, "did you mean 'kernels'?"));
  EXPECT_THAT(run("nestsmith list kernels --jsno"), fails_with(2, "did you mean '--json'?"));
  EXPECT_THAT(run("nestsmith list kernels steps"), fails_with(2, "unexpected argument 'steps'"));
}

TEST_F(Usage, AStandardOutputThatFailsIsAnError) {
  for (const char* command : {"--help", "list kernels", "list kernels --json"}) {
    EXPECT_THAT(run(fmt::format("nestsmith {} >/dev/full", command)), fails_with(2, "No space left"));
    EXPECT_THAT(run(fmt::format("nestsmith {} >&-", command)),
                fails_with(2, "cannot write to standard output"));
  }
  // Descriptor 4 is a pipe whose only reader has gone.
  EXPECT_THAT(run("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; nestsmith list kernels >&4"),
              fails_with(2, "Broken pipe"));
}

}  // namespace
}  // namespace nestsmith
