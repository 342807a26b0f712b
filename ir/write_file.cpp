#include <fcntl.h>
#include <fmt/core.h>
#include <nestsmith/ir/error.h>
#include <nestsmith/ir/write_file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace nestsmith {
namespace {

Error cannot_write(const std::string& path, int error) {
  return Error(fmt::format("cannot write {}: {}", path, std::generic_category().message(error)));
}

}  // namespace

void write_file(const std::string& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) throw cannot_write(path, errno);
}

void write_durably(const std::string& path, std::string_view text) {
  write_file(path, text);
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  const int error = file >= 0 && fsync(file) == 0 ? 0 : errno;
  close(file);
  if (error != 0) throw cannot_write(path, error);
}

}  // namespace nestsmith
