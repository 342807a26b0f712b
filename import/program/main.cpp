// nestsmith-import prints a C function as a kernel. `nestsmith` and the Python package run it, so that they
// start without libclang, and work where there is none.

#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>

#include <iomanip>
#include <sstream>

#include "requests.h"
#include "translate.h"

namespace nestsmith::c_import {
namespace {

constexpr const char* usage =
    "usage: nestsmith-import FILE.c [--function NAME] [--loop LINE] [-I FOLDER] [-D NAME=TEXT]\n"
    "         [--extent NAME=LENGTH] [--fix NAME=N] [--size NAME=N] [--trim-arrays]\n"
    "It is run by `nestsmith show FILE.c`, which takes the same options.";

void read_option(const std::string& option, const std::string& value, ImportOptions& options) {
  const std::map<std::string_view, std::vector<std::string>*> lists = {{"-I", &options.include_folders},
                                                                       {"-D", &options.defines},
                                                                       {"--extent", &options.extents},
                                                                       {"--fix", &options.fixed}};
  if (const auto list = lists.find(option); list != lists.end()) {
    list->second->push_back(value);
  } else if (option == "--function") {
    options.function = value;
  } else if (option == "--loop") {
    options.loop_line = static_cast<uint32_t>(whole_number(option, value));
  } else if (option == "--size") {
    const auto [name, number] = name_and_value(option, value);
    options.sizes.push_back({name, whole_number(option, number)});
  } else {
    throw Error(fmt::format("unknown option '{}'\n{}", option, usage));
  }
}

ImportOptions read_options(std::span<const std::string> words) {
  ImportOptions options;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--trim-arrays") {
      options.trims_arrays = true;
    } else if (++i < words.size()) {
      read_option(words[i - 1], words[i], options);
    } else {
      throw Error(fmt::format("'{}' needs a value\n{}", words[i - 1], usage));
    }
  }
  return options;
}

std::string printed(const CallSite& site) {
  std::ostringstream text;
  text << import_lines::site << static_cast<int>(site.kind) << ' ' << site.start << ' ' << site.end;
  for (const std::string& field : {site.obstacle, site.function, site.prototype})
    text << ' ' << std::quoted(field);
  for (const CallSite::Link& link : site.links) {
    text << fmt::format("\n{}{} {} {} {}", import_lines::link, static_cast<int>(link.kind), link.name,
                        link.variable, link.cell_bytes);
    if (link.fixed) text << ' ' << *link.fixed;
  }
  return text.str() + '\n';
}

std::string printed(const ImportedKernel& imported) {
  std::string text = to_string(imported.kernel);
  for (const std::string& note : imported.notes) text += fmt::format("{}{}\n", import_lines::note, note);
  if (!imported.initial_values.empty())
    text += fmt::format("{}{}\n", import_lines::initial_values, imported.initial_values);
  text += printed(imported.call_site);
  text += import_lines::places;
  for_each_stmt(imported.kernel->body, [&](const Stmt& stmt) {
    text += fmt::format("{} {}  ", stmt->where.line, stmt->where.column);
  });
  return text + '\n';
}

std::string described(const std::string& path, const Error& error) {
  return (error.where.line == 0 ? Source{path, {}} : Source::read(path)).describe(error.where, error.what());
}

int run(const std::string& path, std::span<const std::string> words) {
  try {
    const ImportOptions options = read_options(words);
    fmt::print("{}", printed(translate(*read_unit(path, options), options)));
    return 0;
  } catch (const Rejection& rejection) {
    fmt::print(stderr, "{}\n", described(rejection.file.empty() ? path : rejection.file.str(), rejection));
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", described(path, error));
  }
  return 2;
}

}  // namespace
}  // namespace nestsmith::c_import

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (!words.empty() && words[0] != "--help")
      return nestsmith::c_import::run(words[0], std::span(words).subspan(1));
    std::puts(nestsmith::c_import::usage);
    return words.empty() ? 2 : 0;
  } catch (const std::exception& fault) {
    std::fputs(fault.what(), stderr);
    return 4;
  }
}
