#include <dlfcn.h>
#include <nestsmith/backends/subprocess.h>
#include <nestsmith/import/c_file.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>

#include <iomanip>
#include <sstream>

namespace nestsmith {
namespace {

constexpr const char* importer_name = "nestsmith-import";

// Beside the module or the program that this code is linked into, or else on the PATH.
std::filesystem::path find_importer() {
  Dl_info module{};
  dladdr(importer_name, &module);
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  for (const std::filesystem::path& self : {program, std::filesystem::path(module.dli_fname)}) {
    const std::filesystem::path beside = self.parent_path() / importer_name;
    if (beside.is_absolute() && exists(beside, ignored)) return beside;
  }
  try {
    return find_program(importer_name);
  } catch (const Error&) {
    throw Error(fmt::format(
        "reading C needs the program {}: install libclang 17 or later (apt install libclang-22-dev), and "
        "build Nestsmith again",
        importer_name));
  }
}

std::vector<std::string> importer_arguments(const std::string& path, const ImportOptions& options) {
  std::vector<std::string> words = {importer_name, path};
  const auto add = [&](const char* option, const std::vector<std::string>& values) {
    for (const std::string& value : values) words.insert(words.end(), {option, value});
  };
  if (!options.function.empty()) add("--function", {options.function});
  if (options.loop_line != 0) add("--loop", {std::to_string(options.loop_line)});
  add("-I", options.include_folders);
  add("-D", options.defines);
  add("--extent", options.extents);
  add("--fix", options.fixed);
  for (const Size& size : options.sizes) add("--size", {fmt::format("{}={}", size.name, size.value)});
  if (options.trims_arrays) words.emplace_back("--trim-arrays");
  return words;
}

Block with_places(const Block& block, std::istream& places) {
  Block placed;
  for (const Stmt& stmt : block) {
    Location where;
    places >> where.line >> where.column;
    const Stmt filled = map_parts(stmt, {}, [&](const Block& inner) { return with_places(inner, places); });
    placed.push_back(statement(filled->kind, where));
  }
  return placed;
}

template <class Enum>
Enum read_enum(std::istream& fields) {
  int number = 0;
  fields >> number;
  return static_cast<Enum>(number);
}

CallSite read_site(std::istream&& fields) {
  CallSite site{.kind = read_enum<CallSite::Kind>(fields)};
  fields >> site.start >> site.end >> std::quoted(site.obstacle) >> std::quoted(site.function) >>
      std::quoted(site.prototype);
  return site;
}

CallSite::Link read_link(std::istream&& fields) {
  CallSite::Link link{.kind = read_enum<CallSite::Link::Kind>(fields)};
  std::string name;
  fields >> name >> link.variable >> link.cell_bytes;
  link.name = Name(name);
  if (int64_t value = 0; fields >> value) link.fixed = value;
  return link;
}

}  // namespace

bool is_c_file(std::string_view path) {
  return path.ends_with(".c") || path.ends_with(".h") || path.ends_with(".i");
}

ImportedKernel import_c(const std::string& path, const ImportOptions& options) {
  Source source = Source::read(path);
  const Subprocess importer{.program = find_importer(),
                            .arguments = importer_arguments(path, options),
                            .seconds = 120,
                            .memory_bytes = uint64_t{4} << 30U};
  Subprocess::Outcome outcome = importer.run();
  while (outcome.errors.ends_with('\n')) outcome.errors.pop_back();
  if (outcome.exited_with(2)) {
    // A place says that the message already opens with its file's name.
    throw Error(outcome.errors, {1, 1});
  }
  if (!outcome.exited_with(0)) {
    throw Error(fmt::format("cannot import {}: {} {}\n{}", path, importer_name, importer.describe(outcome),
                            outcome.errors));
  }

  ImportedKernel imported{std::move(source), parse_kernel(Source{path + " (imported)", outcome.output})};
  std::istringstream lines(outcome.output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(import_lines::note)) {
      imported.notes.push_back(fmt::format("{}: note: {}", path, line.substr(import_lines::note.size())));
    } else if (line.starts_with(import_lines::initial_values)) {
      imported.initial_values = line.substr(import_lines::initial_values.size());
    } else if (line.starts_with(import_lines::site)) {
      imported.call_site = read_site(std::istringstream(line.substr(import_lines::site.size())));
      imported.call_site.defines = options.defines;
    } else if (line.starts_with(import_lines::link)) {
      imported.call_site.links.push_back(
          read_link(std::istringstream(line.substr(import_lines::link.size()))));
    } else if (line.starts_with(import_lines::places)) {
      std::istringstream places(line.substr(import_lines::places.size()));
      imported.kernel = imported.kernel.with_body(with_places(imported.kernel->body, places));
    }
  }
  return imported;
}

}  // namespace nestsmith
