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
  const uint64_t value = parse_number(text.substr(equals + 1), 1, limits::size_value);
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
}

LoadedKernel KernelOptions::load_untransformed(const std::string& path_or_name) const {
  const Source source = read_kernel_source(path_or_name);
  return prepared(source, with_chosen_sizes(source, parse_kernel(source)));
}

LoadedKernel KernelOptions::load_beside(const Kernel& model, const std::string& path_or_name) const {
  const Source source = read_kernel_source(path_or_name);
  return transform(prepared(source, with_sizes_of(model, parse_kernel(source))));
}

LoadedKernel KernelOptions::prepared(Source source, const Kernel& kernel) const {
  note_unproven_marks(source, kernel);
  return {std::move(source), {relaxed_ ? kernel.relaxed() : kernel}};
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
