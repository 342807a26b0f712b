#pragma once
// C source, compiled by the system's compiler and loaded into this process.

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace nestsmith::c {

// The words of the environment variable CC, or "cc".
std::vector<std::string> system_compiler();

class SharedObject {
 public:
  // Runs `compiler`, then the file names, then `libraries`, with no shell. Throws Error with what it printed.
  // One that starts threads must stay loaded, as they outlive the call.
  SharedObject(const std::string& source, std::vector<std::string> compiler,
               std::span<const std::string> libraries, bool stays_loaded);

  [[nodiscard]] void* symbol(const std::string& name) const;

 private:
  std::shared_ptr<void> handle_;
};

}  // namespace nestsmith::c
