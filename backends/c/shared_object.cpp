#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <nestsmith/backends/c/shared_object.h>
#include <nestsmith/ir/error.h>
#include <nestsmith/ir/write_file.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace nestsmith::c {
namespace {

// Only this user can enter it.
class PrivateFolder {
 public:
  PrivateFolder() {
    std::error_code failure;
    path_ = std::filesystem::absolute(std::filesystem::temp_directory_path(failure) / "nestsmith-XXXXXX");
    if (!failure && mkdtemp(path_.data()) == nullptr) failure.assign(errno, std::generic_category());
    if (failure) throw Error("cannot make a temporary folder (see TMPDIR): " + failure.message());
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string file(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

 private:
  std::string path_;
};

void run_compiler(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, words[0], &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) {
    throw Error(fmt::format("cannot start the C compiler '{}': {}; install one, or name it in CC", command[0],
                            std::generic_category().message(failure)));
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0) return;
  std::string output(4000, '\0');
  output.resize(std::ifstream(log).read(output.data(), static_cast<std::streamsize>(output.size())).gcount());
  throw Error(fmt::format("the C compiler '{}' failed\n{}", command[0], output));
}

}  // namespace

std::vector<std::string> system_compiler() {
  const char* variable = std::getenv("CC");
  std::istringstream text(variable != nullptr ? variable : "");
  std::vector<std::string> words(std::istream_iterator<std::string>{text}, {});
  if (words.empty()) words.emplace_back("cc");
  return words;
}

SharedObject::SharedObject(const std::string& source, std::vector<std::string> compiler,
                           std::span<const std::string> libraries, bool stays_loaded) {
  const PrivateFolder folder;
  const std::string object = folder.file("kernel.so");
  write_file(folder.file("kernel.c"), source);
  compiler.insert(compiler.end(), {"-shared", "-fPIC", "-o", object, folder.file("kernel.c")});
  compiler.insert(compiler.end(), libraries.begin(), libraries.end());
  run_compiler(std::move(compiler), folder.file("log"));

  void* handle = dlopen(object.c_str(), RTLD_NOW | RTLD_LOCAL | (stays_loaded ? RTLD_NODELETE : 0));
  if (handle == nullptr) throw Error(fmt::format("cannot load the compiled kernel: {}", dlerror()));
  handle_.reset(handle, dlclose);
}

void* SharedObject::symbol(const std::string& name) const {
  void* address = dlsym(handle_.get(), name.c_str());
  if (address == nullptr) throw Error(fmt::format("the C compiler left out the function {}", name));
  return address;
}

}  // namespace nestsmith::c
