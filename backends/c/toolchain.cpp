#include <fcntl.h>
#include <fmt/format.h>
#include <nestsmith/backends/c/toolchain.h>
#include <nestsmith/ir/error.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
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

void CompilerSetting::run(std::vector<std::string> command, ScratchFolder& folder,
                          const std::string& input) const {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);

  const std::string log = folder.file("log");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) {
    throw Error(fmt::format("cannot start the C compiler '{}': {}; install one, or name it in {}", command[0],
                            std::generic_category().message(failure), variable));
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0) return;
  std::string output(4000, '\0');
  output.resize(std::ifstream(log).read(output.data(), static_cast<std::streamsize>(output.size())).gcount());
  throw Error(fmt::format("the C compiler '{}' failed\n{}", command[0], output));
}

}  // namespace nestsmith
