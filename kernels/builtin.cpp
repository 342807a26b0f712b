#include <fmt/core.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/kernels/builtin.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace nestsmith {
namespace {

constexpr auto kernel_files = std::to_array<BuiltinKernel>({
#include "kernel_files.inc"
});

std::string suggest_kernel(std::string_view word) {
  std::array<std::string_view, kernel_files.size()> names;
  std::ranges::transform(kernel_files, names.begin(), &BuiltinKernel::name);
  return suggestion(word, names);
}

}  // namespace

std::string_view BuiltinKernel::summary() const { return lines_after("# ").at(0); }

std::vector<std::string_view> BuiltinKernel::lines_after(std::string_view opening) const {
  std::vector<std::string_view> found;
  for (size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening, at)) {
    at += opening.size();
    found.push_back(text.substr(at, text.find('\n', at) - at));
  }
  return found;
}

Source BuiltinKernel::source() const { return {std::string(name), std::string(text)}; }

Kernel BuiltinKernel::kernel() const { return parse_kernel(source()); }

std::vector<Size> BuiltinKernel::real_sizes() const {
  std::istringstream line{std::string(lines_after("# real sizes: ").at(0))};
  std::vector<Size> sizes;
  std::string size;
  char equals = 0;
  for (int64_t value = 0; line >> size >> equals >> value; line.ignore())
    sizes.push_back({Name(size), value});
  return sizes;
}

std::span<const BuiltinKernel> builtin_kernels() { return kernel_files; }

const BuiltinKernel* find_builtin_kernel(std::string_view name) {
  const auto all = builtin_kernels();
  const auto found = std::ranges::find(all, name, &BuiltinKernel::name);
  return found == all.end() ? nullptr : &*found;
}

const BuiltinKernel& builtin_kernel(std::string_view name) {
  if (const BuiltinKernel* found = find_builtin_kernel(name)) return *found;
  throw Error(fmt::format("no built-in kernel is called '{}'{}", name, suggest_kernel(name)));
}

Source read_kernel_source(const std::string& path_or_name) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path_or_name, ignored);
  if (path_or_name == "-" || (exists(status) && !is_directory(status))) return Source::read(path_or_name);
  if (const BuiltinKernel* found = find_builtin_kernel(path_or_name)) return found->source();
  if (status.type() != std::filesystem::file_type::not_found) return Source::read(path_or_name);
  const std::string stem = std::filesystem::path(path_or_name).stem();
  const std::string hint =
      find_builtin_kernel(stem) ? fmt::format("; did you mean '{}'?", stem) : suggest_kernel(stem);
  throw Error(fmt::format("no file or built-in kernel is called '{}'{}", path_or_name, hint));
}

}  // namespace nestsmith
