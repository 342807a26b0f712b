#include "kernel_options.h"

#include <nestsmith/fuzz/check.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/ir/write_file.h>
#include <nestsmith/kernels/builtin.h>

#include "command.h"
#include "output.h"

namespace nestsmith::cli {
namespace {

constexpr auto size_set_names = std::to_array<std::string_view>({"small", "real"});
constexpr int most_random_steps = 1000;

Size parse_size(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw Error(fmt::format("expected a name and a value, as in N=100, not '{}'", text));
  }
  const std::string_view digits = text.substr(equals + 1);
  if (digits == "0" || digits.starts_with('-')) {
    throw Error(fmt::format(
        "expected a whole number from 1 to {}, not '{}'; for a parameter of a C function, use --fix",
        limits::size_value, digits));
  }
  const uint64_t value = parse_number(digits, 1, limits::size_value);
  return {Name(text.substr(0, equals)), static_cast<int64_t>(value)};
}

void note_unproven_marks(const Source& source, const Kernel& kernel) {
  for_each_stmt(kernel->body, [&](const Stmt& stmt) {
    const auto* loop = stmt.as<Loop>();
    if (loop == nullptr || !loop->unproven.any()) return;
    tell(fmt::format("{}:{}:{}: note: the mark on loop {} is unproven, so the loop runs in order",
                     source.name, stmt->where.line, stmt->where.column, loop->var));
  });
}

void extend(History& history, const History& more) {
  history.steps.insert(history.steps.end(), more.steps.begin(), more.steps.end());
}

}  // namespace

void LoadedKernel::fail(Location where, std::string_view message) const {
  throw Stop(Exit::BadInput, source.describe(where, message));
}

void KernelOptions::declare(Options& options) {
  options.repeated("--size", "NAME=N", "Set a size",
                   [this](const std::string& text) { sizes_.push_back(parse_size(text)); });
  options.choice("--sizes", size_set_names, size_set_,
                 fmt::format("The sizes that a built-in kernel starts from (default: {})",
                             size_set_names[static_cast<size_t>(usual_sizes_)]));
  options.flag("--relaxed", relaxed_, "Let steps reorder float reductions");
  options.repeated("--steps", "FILE", "Apply a script",
                   [this](const std::string& path) { scripts_.push_back(Source::read(path)); });
  options.repeated("-e", "'STEP; STEP'", "Apply these steps; scripts apply in the order given",
                   [this](const std::string& text) { scripts_.push_back({"-e", text}); });
  options.number("--random-steps", "SEED", random_seed_, "Then apply a random sequence of steps");
  options.number("--max-steps", "N", max_steps_,
                 fmt::format("The most random steps in a sequence (default: {})", default_max_steps), 1,
                 most_random_steps);
  options.text("--record", "FILE", record_path_,
               "Write the steps that were applied, as a script that replays");
  declare_import(options);
}

void KernelOptions::declare_import(Options& options) {
  Options for_c;
  const auto list = [&](const char* name, const char* placeholder, std::vector<std::string>& values,
                        const char* help) {
    for_c.repeated(name, placeholder, help, [&values](const std::string& text) { values.push_back(text); });
  };
  list("--function", "NAME", functions_, "The function to import from a C file, if it has several");
  for_c.number("--loop", "LINE", import_.loop_line,
               "Import only the loop or the scop at this line of a C file", 1);
  list("-I", "FOLDER", import_.include_folders, "Look here for a C file's headers");
  list("-D", "NAME=TEXT", import_.defines, "Define a macro for a C file");
  list("--extent", "NAME=LENGTH", import_.extents, "The length of a C pointer, such as x=n or A=m*lda");
  list("--fix", "NAME=N", import_.fixed, "Make a C function's integer parameter a constant, such as incx=-1");
  for (Option option : for_c.all()) {
    option.read = [this, name = option.names, read = option.read](const std::string& value) {
      import_option_ = name;
      read(value);
    };
    options.add(std::move(option));
  }
}

void KernelOptions::check_import_options(std::span<const std::string> paths_or_names,
                                         bool are_compared) const {
  if (!import_option_.empty() && std::ranges::none_of(paths_or_names, is_c_file))
    throw Error(fmt::format("{} needs a C file to apply to", import_option_));
  if (functions_.size() > (are_compared ? paths_or_names.size() : 1))
    throw Error("--function may be given twice only to `check` two C functions");
}

ImportedKernel KernelOptions::read(const std::string& path_or_name, const std::string& function,
                                   std::span<const Size> sizes) const {
  if (!is_c_file(path_or_name)) {
    Source source = read_kernel_source(path_or_name);
    Kernel kernel = parse_kernel(source);
    return {std::move(source), std::move(kernel)};
  }
  ImportOptions options = import_;
  options.function = function;
  options.sizes.assign(sizes.begin(), sizes.end());
  return import_c(path_or_name, options);
}

LoadedKernel KernelOptions::load_untransformed(const std::string& path_or_name) const {
  ImportedKernel first = read(path_or_name, functions_.empty() ? "" : functions_.front(), sizes_);
  first.kernel = with_chosen_sizes(first.source, first.kernel);
  return prepared(std::move(first));
}

LoadedKernel KernelOptions::load_beside(const Kernel& model, const std::string& path_or_name) const {
  ImportedKernel second = read(path_or_name, functions_.empty() ? "" : functions_.back(), model->sizes);
  second.kernel = with_sizes_of(model, second.kernel);
  return transform(prepared(std::move(second)));
}

LoadedKernel KernelOptions::prepared(ImportedKernel read) const {
  for (const std::string& note : read.notes) tell(note);
  note_unproven_marks(read.source, read.kernel);
  return {std::move(read.source),
          {relaxed_ ? read.kernel.relaxed() : read.kernel},
          std::move(read.initial_values),
          std::move(read.call_site)};
}

Kernel KernelOptions::with_chosen_sizes(const Source& source, const Kernel& kernel) const {
  const BuiltinKernel* builtin = find_builtin_kernel(source.name);
  const bool is_builtin = builtin != nullptr && builtin->text == source.text;
  if (size_set_ == SizeSet::Real && !is_builtin) {
    throw Error(
        fmt::format("only built-in kernels have real sizes; give those of {} with --size", source.name));
  }
  std::vector<Size> sizes;
  if (is_builtin && size_set_.value_or(usual_sizes_) == SizeSet::Real) sizes = builtin->real_sizes();
  sizes.insert(sizes.end(), sizes_.begin(), sizes_.end());
  return kernel.with_sizes(sizes);
}

LoadedKernel KernelOptions::transform(LoadedKernel loaded) const {
  if (max_steps_ && !random_seed_) throw Error("--max-steps needs --random-steps");
  History& history = loaded.history;
  for (const Source& script : scripts_) {
    const ScriptResult result = run_script(history.kernel(), script);
    for (const std::string& note : result.notes) tell(note);
    if (result.refusal) throw Stop(Exit::Refused, result.message);
    extend(history, result.history);
  }
  if (random_seed_)
    extend(history, randomize(history.kernel(), *random_seed_, max_steps_.value_or(default_max_steps)));
  if (!record_path_.empty()) write_file(record_path_, history.script());
  return loaded;
}

}  // namespace nestsmith::cli
