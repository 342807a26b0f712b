#include <fmt/core.h>
#include <nestsmith/ir/error.h>
#include <nestsmith/ir/write_file.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace nestsmith {

void write_file(const std::string& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) throw Error(fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
}

}  // namespace nestsmith
