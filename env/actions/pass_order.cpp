// The PassOrder space: an action is a pass's id. Every pass is legal, so the mask tells which have an effect.

#include <nestsmith/env/actions/action_space.h>
#include <nestsmith/transforms/passes/passes.h>
#include <nestsmith/transforms/step_list.h>

namespace nestsmith {
namespace {

class PassOrderPosition final : public Position {
 public:
  explicit PassOrderPosition(Kernel kernel) : kernel_(std::move(kernel)) {}

  [[nodiscard]] const Kernel& kernel() const override { return kernel_; }
  [[nodiscard]] std::unique_ptr<Position> fork() const override {
    return std::make_unique<PassOrderPosition>(*this);
  }

  const ActionMask& mask() override {
    if (!mask_.empty()) return mask_;
    ActionMask mask(pass_names.size() + 1, 1);
    for (size_t pass = 0; pass < pass_names.size(); ++pass) {
      try {
        mask[pass] = after(pass) == kernel_ ? 0 : 1;
      } catch (const Error&) {
        mask[pass] = 0;
      }
    }
    return mask_ = std::move(mask);
  }

  std::string step_text(int action) override { return std::string(pass_names[action]); }

  Result<Applied> take(int action) override {
    Applied applied{after(action), step_text(action)};
    applied.changed = applied.kernel != kernel_;
    if (applied.changed) {
      kernel_ = applied.kernel;
      results_ = {};
      mask_.clear();
    }
    return applied;
  }

 private:
  const Kernel& after(size_t pass) {
    std::optional<Kernel>& result = results_[pass];
    if (!result) result = apply_pass(kernel_, static_cast<int>(pass));
    return *result;
  }

  Kernel kernel_;
  std::array<std::optional<Kernel>, pass_names.size()> results_;  // filled on demand
  ActionMask mask_;                                               // likewise
};

}  // namespace

const ActionSpace& pass_order_space() {
  static const ActionSpace space = [] {
    ActionSpace made{"PassOrder"};
    for (const std::string_view name : pass_names) {
      made.flags.emplace_back(name);
      made.descriptions.push_back(StepList::builtin().find(name)->info.summary);
    }
    made.add_stop();
    made.start = [](const Kernel& kernel) -> std::unique_ptr<Position> {
      return std::make_unique<PassOrderPosition>(unoptimized(kernel));
    };
    return made;
  }();
  return space;
}

}  // namespace nestsmith
