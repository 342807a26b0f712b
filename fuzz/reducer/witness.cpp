#include <nestsmith/fuzz/reducer/edits.h>
#include <nestsmith/fuzz/reducer/witness.h>
#include <nestsmith/fuzz/replay.h>
#include <nestsmith/fuzz/subject.h>
#include <nestsmith/ir/text/parse.h>

namespace nestsmith::fuzz {
namespace {

// Subscripts are matched from the last, and wrap around.
void copy_cells(const Tensor& from, Tensor& to) {
  for (int64_t cell = 0; cell < to.cells() && from.cells() > 0; ++cell) {
    int64_t source = 0;
    int64_t stride = 1;
    int64_t rest = cell;
    for (size_t back = 1; back <= std::min(from.shape().size(), to.shape().size()); ++back) {
      const int64_t from_extent = from.shape()[from.shape().size() - back];
      const int64_t to_extent = to.shape()[to.shape().size() - back];
      source += rest % to_extent % from_extent * stride;
      stride *= from_extent;
      rest /= to_extent;
    }
    to.set(cell, convert(from.get(source), loaded(from.type()), loaded(to.type())));
  }
}

}  // namespace

Witness Witness::of(const Finding& finding) {
  Witness witness{parse_kernel(finding.kernel), finding.steps, finding.trial.sizes, finding.trial.inputs};
  witness = witness.with_kernel(witness.kernel);
  const Kernel sized = witness.sized();
  if (finding.trial.arguments.empty() && !has_at_most(most_explicit_cells, sized)) return witness;
  Arguments arguments = arguments_of(finding.trial, sized);
  for (size_t i = 0; i < arguments.size(); ++i)
    witness.inputs.emplace(sized->arguments[i].name, std::move(arguments[i]));
  return witness;
}

Arguments Witness::arguments(const Kernel& sized) const {
  const auto is_held = [&](const Buffer& argument) { return inputs.contains(argument.name); };
  Arguments result;
  if (std::ranges::all_of(sized->arguments, is_held)) {
    for (const Buffer& argument : sized->arguments)
      result.emplace_back(argument.type, shape_of(sized, argument));
  } else {
    result = trial_arguments(sized, recipe);
  }
  for (size_t i = 0; i < result.size(); ++i) {
    if (is_held(sized->arguments[i])) copy_cells(inputs.at(sized->arguments[i].name), result[i]);
  }
  return result;
}

Witness Witness::with_kernel(Kernel other) const {
  Witness changed = *this;
  changed.kernel = std::move(other);
  std::erase_if(changed.run_sizes, [&](const Size& size) {
    const Size* own = changed.kernel->size(size.name);
    return own == nullptr || own->value == size.value;
  });
  return changed;
}

uint64_t Witness::hash() const {
  uint64_t hash = kernel.hash();
  for (const Size& size : kernel->sizes) hash = hash_combine(hash, size.value);
  for (const std::string& step : steps) hash = hash_combine(hash, hash_text(step));
  for (const Size& size : run_sizes) hash = hash_combine(hash, size.name.hash() + size.value);
  if (tries_other_inputs) return hash;
  for (const auto& [name, tensor] : inputs)
    hash = hash_combine(hash, hash_text({static_cast<const char*>(tensor.data()), tensor.bytes()}));
  return hash;
}

ReducerPass kernel_pass(EditFamily family) {
  return [family](const Witness& witness, const StepList&) {
    const SmallerKernels smaller(witness.kernel, {&family, 1});
    Candidates candidates;
    for (size_t edit = 0; edit < smaller.edits(); ++edit) {
      candidates.emplace_back([&witness, smaller, edit] {
        const std::optional<Kernel> kernel = smaller.after(edit);
        return kernel ? std::optional(witness.with_kernel(*kernel)) : std::nullopt;
      });
    }
    return candidates;
  };
}

Candidates lower_run_sizes(const Witness& witness, const StepList&) {
  Candidates candidates;
  if (witness.run_sizes.empty()) return candidates;
  candidates.emplace_back([&witness] { return witness.with_kernel(witness.sized()); });
  for (size_t i = 0; i < witness.run_sizes.size(); ++i) {
    const Size& size = witness.run_sizes[i];
    candidates.emplace_back(
        [&witness, &size] { return witness.with_kernel(witness.kernel.with_sizes({&size, 1})); });
    for (const int64_t value : numbers_below(size.value)) {
      candidates.emplace_back([&witness, i, value] {
        Witness changed = witness;
        changed.run_sizes[i].value = value;
        return changed.with_kernel(changed.kernel);
      });
    }
  }
  return candidates;
}

}  // namespace nestsmith::fuzz
