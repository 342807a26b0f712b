#pragma once
// Running a compiler of the system's on files in a private folder.

#include <string>
#include <string_view>
#include <vector>

namespace nestsmith {

// A temporary folder that only this user can enter. It is made on first use, and removed with its owner.
class ScratchFolder {
 public:
  ScratchFolder() = default;
  // A copy starts empty, so that the copy of an owner has a folder of its own.
  ScratchFolder(const ScratchFolder&) {}
  ScratchFolder(ScratchFolder&& other) noexcept { path_.swap(other.path_); }
  ScratchFolder& operator=(ScratchFolder other) noexcept {
    path_.swap(other.path_);
    return *this;
  }
  ~ScratchFolder();

  // The path of a file in it. Throws Error if the folder cannot be made.
  [[nodiscard]] std::string file(std::string_view name);

 private:
  std::string path_;
};

// A compiler that an environment variable may replace.
struct CompilerSetting {
  const char* variable;
  const char* otherwise;

  // The words of the variable, or else the usual name.
  [[nodiscard]] std::vector<std::string> words() const;
  // Runs `command` with no shell, on that standard input. Throws Error with what it printed.
  void run(const std::vector<std::string>& command, std::string_view input = {}) const;
};

}  // namespace nestsmith
