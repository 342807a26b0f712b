#include "sizes.h"

#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::python {
namespace {

class SizeSolver {
 public:
  explicit SizeSolver(const Kernel& kernel) : state_{.sizes = kernel->sizes}, known_(kernel->sizes.size()) {}

  void set(Size size) {
    const size_t index = index_of(size.name);
    state_.sizes[index] = size;
    known_[index] = true;
  }

  // True if it learned a size. One that the extent leaves in doubt, as `N / 2` does, needs `guess`.
  bool learn_from(const Extent& extent, bool guess) {
    const std::optional<Name> unknown = only_unknown_in(*extent.dim);
    if (!unknown) return false;
    const int64_t current = state_.size(*unknown)->value;
    const std::optional<int64_t> value =
        extent_with(extent, {*unknown, current}) == extent.value ? current : least_solution(extent, *unknown);
    if (!value) return false;
    const auto also_fits = [&](int64_t other) {
      return extent_with(extent, {*unknown, other}) == extent.value;
    };
    if (!guess && (also_fits(*value - 1) || also_fits(*value + 1))) return false;
    set({*unknown, *value});
    return true;
  }

  [[nodiscard]] const std::vector<Size>& sizes() const { return state_.sizes; }

 private:
  [[nodiscard]] size_t index_of(Name name) const { return state_.size(name) - state_.sizes.data(); }

  [[nodiscard]] std::optional<Name> only_unknown_in(const Expr& dim) const {
    std::optional<Name> unknown;
    bool several = false;
    for_each_node(dim, [&](const Expr& node) {
      const auto* var = node.as<Var>();
      if (var == nullptr || known_[index_of(var->name)]) return;
      several |= unknown && *unknown != var->name;
      unknown = var->name;
    });
    return several ? std::nullopt : unknown;
  }

  [[nodiscard]] int64_t extent_with(const Extent& extent, Size trial) const {
    KernelData state{.sizes = state_.sizes};
    state.sizes[index_of(trial.name)] = trial;
    return value_at_sizes(state, *extent.dim);
  }

  // Dimensions grow with their sizes: doubles the size until the extent is reached, then bisects.
  [[nodiscard]] std::optional<int64_t> least_solution(const Extent& extent, Name size) const {
    const auto reaches = [&](int64_t value) { return extent_with(extent, {size, value}) >= extent.value; };
    int64_t high = 1;
    while (high <= limits::size_value && !reaches(high)) high *= 2;
    for (int64_t low = high / 2; high - low > 1;) {
      const int64_t middle = (low + high) / 2;
      (reaches(middle) ? high : low) = middle;
    }
    return extent_with(extent, {size, high}) == extent.value ? std::optional(high) : std::nullopt;
  }

  KernelData state_;  // only its sizes
  std::vector<bool> known_;
};

}  // namespace

std::vector<Size> implied_sizes(const Kernel& kernel, std::span<const Size> given,
                                std::span<const Extent> extents) {
  SizeSolver solver(kernel);
  for (const Size& size : given) solver.set(size);
  const auto learn = [&](bool guess) {
    return std::ranges::any_of(extents,
                               [&](const Extent& extent) { return solver.learn_from(extent, guess); });
  };
  while (learn(false) || learn(true)) {
  }
  return solver.sizes();
}

}  // namespace nestsmith::python
