#pragma once
// Runs the program as a user would: from a shell, in an empty folder.

#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

namespace nestsmith {

struct Outcome {
  int code;  // above 128 after a signal
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// The exit code, with `cause` on standard error and nothing on standard output.
testing::Matcher<Outcome> fails_with(int code, const std::string& cause);

class Shell : public testing::Test {
 protected:
  Shell();
  ~Shell() override;

  // A shell command line, in which `nestsmith` is the program under test.
  [[nodiscard]] Outcome run(const std::string& command) const;
  // The standard output of a command that must succeed.
  [[nodiscard]] std::string output_of(const std::string& command) const;
  // The same with --json added, parsed.
  [[nodiscard]] nlohmann::json json_of(const std::string& command) const;

  void write(const std::string& name, std::string_view text) const;
  [[nodiscard]] std::string read(const std::string& name) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace nestsmith
