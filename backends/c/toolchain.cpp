#include <fmt/format.h>
#include <nestsmith/backends/c/toolchain.h>
#include <nestsmith/backends/subprocess.h>
#include <nestsmith/ir/error.h>

#include <filesystem>
#include <iterator>
#include <sstream>

namespace nestsmith {

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::file(std::string_view name) {
  if (path_.empty()) {
    std::error_code failure;
    std::string path =
        std::filesystem::absolute(std::filesystem::temp_directory_path(failure) / "nestsmith-XXXXXX");
    if (!failure && mkdtemp(path.data()) == nullptr) failure.assign(errno, std::generic_category());
    if (failure) throw Error("cannot make a temporary folder (see TMPDIR): " + failure.message());
    path_ = std::move(path);
  }
  return fmt::format("{}/{}", path_, name);
}

std::vector<std::string> CompilerSetting::words() const {
  const char* setting = std::getenv(variable);
  std::istringstream text(setting != nullptr ? setting : "");
  std::vector<std::string> found(std::istream_iterator<std::string>{text}, {});
  if (found.empty()) found.emplace_back(otherwise);
  return found;
}

void CompilerSetting::run(const std::vector<std::string>& command, std::string_view input) const {
  Subprocess::Outcome outcome;
  try {
    outcome = Subprocess{find_program(command[0]), command}.run(input);
  } catch (const std::runtime_error& failure) {
    throw Error(fmt::format("cannot start the C compiler '{}': {}; install one, or name it in {}", command[0],
                            failure.what(), variable));
  }
  if (!outcome.exited_with(0))
    throw Error(
        fmt::format("the C compiler '{}' failed\n{:.4000}{}", command[0], outcome.output, outcome.errors));
}

}  // namespace nestsmith
