#include <gmock/gmock.h>
#include <nestsmith/backends/c/toolchain.h>
#include <nestsmith/backends/subprocess.h>
#include <nestsmith/ir/error.h>
#include <nestsmith/ir/write_file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace nestsmith {
namespace {

using End = Subprocess::End;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

Subprocess shell_script(const std::string& script) { return {find_program("sh"), {"sh", "-c", script}}; }

// One that nobody has waited for counts as gone.
bool is_soon_gone(const std::string& id) {
  for (int wait = 0; wait < 5000; ++wait) {
    if (resident_bytes(std::stoi(id)) == 0) return true;
    usleep(1000);
  }
  kill(std::stoi(id), SIGKILL);
  return false;
}

TEST(Subprocess, PassesMoreThanAPipeHoldsBothWays) {
  const std::string input(3 << 20, 'x');
  const Subprocess::Outcome outcome = shell_script("tee /dev/stderr; exit 7").run(input);
  EXPECT_TRUE(outcome.exited_with(7));
  EXPECT_TRUE(outcome.output == input);
  EXPECT_LT(outcome.errors.size(), 10000);
  EXPECT_EQ(shell_script("echo unread").run(input).output, "unread\n");
}

TEST(Subprocess, KeepsBothEndsOfLongErrors) {
  EXPECT_THAT(shell_script("seq 100000 >&2").run().errors,
              AllOf(StartsWith("1\n2\n"), testing::ContainsRegex("\n1040\n\\.\\.\\.\n99[0-9]{3}\n"),
                    EndsWith("\n100000\n")));
}

TEST(Subprocess, StartsWithDefaultSignals) {
  const auto before = std::signal(SIGTERM, SIG_IGN);
  const Subprocess script = shell_script("kill -TERM $$; echo ignored");
  const Subprocess::Outcome outcome = script.run();
  std::signal(SIGTERM, before);
  EXPECT_THAT(script.describe(outcome), HasSubstr("killed by signal 15"));
}

TEST(Subprocess, EndsWhatAProgramLeavesBehind) {
  const Subprocess::Outcome outcome = shell_script("sleep 100 & echo $!").run();
  EXPECT_TRUE(outcome.exited_with(0));
  EXPECT_TRUE(is_soon_gone(outcome.output));
}

TEST(Subprocess, ATimeoutEndsEvenAChildInAnotherGroup) {
  Subprocess script = shell_script("setsid sleep 100 & echo $!; wait");
  script.seconds = 0.5;
  const Subprocess::Outcome outcome = script.run();
  EXPECT_EQ(outcome.end, End::TooSlow);
  EXPECT_TRUE(is_soon_gone(outcome.output));
}

TEST(Subprocess, NothingOutlivesACallerThatIsKilled) {
  ScratchFolder folder;
  const std::string fifo = folder.file("ids");
  ASSERT_EQ(mkfifo(fifo.c_str(), S_IRWXU), 0);
  const pid_t caller = fork();
  if (caller == 0) _exit(shell_script("sleep 100 & echo $$ $! > '" + fifo + "'; wait").run().code);
  std::string program;
  std::string its_child;
  std::ifstream(fifo) >> program >> its_child;
  kill(caller, SIGKILL);
  waitpid(caller, nullptr, 0);
  EXPECT_TRUE(is_soon_gone(program));
  EXPECT_TRUE(is_soon_gone(its_child));
}

TEST(Subprocess, CountsTheMemoryOfAProgramsChildren) {
  Subprocess script = shell_script("{ head -c 200M /dev/zero; sleep 20; } | tail; true");
  script.memory_bytes = 20 << 20;
  EXPECT_EQ(script.describe(script.run()), "took more than 20 MiB");
}

TEST(Subprocess, SaysWhyAFileCannotBeRun) {
  ScratchFolder folder;
  const std::filesystem::path directory = std::filesystem::path(folder.file("pass")).parent_path();
  const auto refuses = [&](const std::string& name, const char* words) {
    EXPECT_THAT([&] { find_program(name, directory); }, ThrowsMessage<Error>(HasSubstr(words)));
  };
  refuses("./pass", "there is no program './pass'");
  write_file(folder.file("pass"), "cat\n");
  refuses("./pass", "not an executable file");
  chmod(folder.file("pass").c_str(), S_IRWXU);
  refuses("./pass", "does not start with '#!'");
  write_file(folder.file("pass"), "#!/bin/sh\r\ncat\r\n");
  refuses("./pass", "CRLF");
  write_file(folder.file("pass"), "#!/no/such/python -u\n");
  refuses("./pass", "interpreter '/no/such/python'");
  write_file(folder.file("pass"), "#! /bin/sh\nls\n");
  refuses("pass", "did you mean './pass'?");
  EXPECT_EQ((Subprocess{find_program("./pass", directory), {"pass"}, directory}.run().output), "pass\n");
  EXPECT_THAT([&] { return (Subprocess{directory / "gone", {"gone"}}.run()); },
              ThrowsMessage<std::system_error>(HasSubstr("cannot start")));
}

}  // namespace
}  // namespace nestsmith
