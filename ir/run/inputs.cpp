#include <fmt/format.h>
#include <nestsmith/ir/printable.h>
#include <nestsmith/ir/run/cell.h>
#include <nestsmith/ir/run/input_formats.h>
#include <nestsmith/ir/run/inputs.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <set>
#include <sstream>

namespace nestsmith {
namespace {

size_t argument_index(const Kernel& kernel, const std::string& name) {
  std::vector<std::string_view> names;
  for (const Buffer& argument : kernel->arguments) names.push_back(argument.name.text());
  if (const auto found = std::ranges::find(names, name); found != names.end()) return found - names.begin();
  if (kernel->size(Name(name)) != nullptr)
    throw Error(fmt::format("'{0}' is a size: set it with --size {0}=VALUE", name));
  std::string help = suggestion(name, names);
  if (help.empty() && !names.empty()) help = fmt::format("; it has {}", fmt::join(names, ", "));
  throw Error(
      fmt::format("kernel {} has no argument '{:.100}'{}", kernel->name.text(), printable(name), help));
}

void read_source(const std::string& source, const TensorLookup& lookup) {
  if (source == "-") return in_context("<stdin>", [&] { read_json_inputs(std::cin, {}, lookup); });
  const size_t start = source.find_first_not_of(" \t\r\n");
  if (start != std::string::npos && source[start] == '{') {
    std::istringstream text(source);
    return in_context("inputs", [&] { read_json_inputs(text, {}, lookup); });
  }
  in_context(source, [&] {
    const std::filesystem::path path = source;
    std::error_code ignored;
    if (const size_t equals = source.find('='); equals != std::string::npos && !exists(path, ignored)) {
      return read_npy(source.substr(equals + 1), lookup(source.substr(0, equals)));
    }
    std::ifstream file = open_input(path);
    if (path.extension() == ".npz") throw Error("it is an archive: unzip it, and give its .npy files");
    if (path.extension() == ".npy") return read_npy(path, lookup(path.stem()));
    read_json_inputs(file, path.parent_path(), lookup);
  });
}

}  // namespace

std::ifstream open_input(const std::filesystem::path& path) {
  std::error_code ignored;
  if (is_directory(path, ignored)) throw Error("cannot read it: it is a folder");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read it: " + std::generic_category().message(errno));
  return file;
}

void set_input_cell(Tensor& tensor, int64_t cell, long double value) {
  with_cell_type(tensor.type(), [&](auto type) {
    using Cell = CellOf<type()>;
    using Limits = std::numeric_limits<Cell>;
    if constexpr (std::integral<Cell>) {
      if (value != std::trunc(value))
        throw Error(fmt::format("cell {} is {}, which is not an integer", cell, static_cast<double>(value)));
      if (value < Limits::min() || value > Limits::max()) {
        throw Error(fmt::format("cell {} is {:.20g}, which is out of range for {} ({} to {})", cell, value,
                                name_of(type()), +Limits::min(), +Limits::max()));
      }
    } else if (std::isfinite(value) && std::isinf(static_cast<Cell>(value))) {
      throw Error(fmt::format("cell {} is {:g}, which is out of range for {}", cell, value, name_of(type())));
    }
    tensor.view<Cell>()[cell] = static_cast<Cell>(value);
  });
}

std::string type_text(const Tensor& tensor) {
  if (tensor.shape().empty()) return fmt::format("one {}", name_of(tensor.type()));
  return fmt::format("{}[{}]", name_of(tensor.type()), fmt::join(tensor.shape(), ", "));
}

void read_inputs(const Kernel& kernel, std::span<const std::string> sources, Arguments& arguments) {
  std::set<size_t> given;
  const auto lookup = [&](const std::string& name) -> Tensor& {
    const size_t index = argument_index(kernel, name);
    if (!given.insert(index).second) throw Error(fmt::format("'{}' is given twice", name));
    return arguments[index];
  };
  for (const std::string& source : sources) read_source(source, lookup);
}

}  // namespace nestsmith
