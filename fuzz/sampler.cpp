#include <fmt/core.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/verify.h>

#include <algorithm>
#include <numeric>

namespace nestsmith {
namespace {

constexpr int64_t attempts_per_step = 6;

// Draws kinds of step by weight. One that finds nothing to do is drawn less often, until the kernel changes.
class KindLottery {
 public:
  explicit KindLottery(std::span<const StepKind> kinds) : kinds_(kinds), weights_(kinds.size()) { reset(); }

  void reset() {
    std::ranges::transform(kinds_, weights_.begin(), [](const StepKind& kind) { return kind.info.weight; });
  }
  void rule_out(size_t kind) { weights_[kind] = 0; }
  void discourage(size_t kind) { weights_[kind] /= 2; }

  std::optional<size_t> draw(Random& random) const {
    auto ticket =
        static_cast<int64_t>(random.below(std::reduce(weights_.begin(), weights_.end(), int64_t{0})));
    for (size_t kind = 0; kind < weights_.size(); ++kind) {
      ticket -= weights_[kind];
      if (ticket < 0) return kind;
    }
    return std::nullopt;
  }

 private:
  std::span<const StepKind> kinds_;
  std::vector<int64_t> weights_;
};

// The cost of a case follows the size of its code, so large code gets a small share of the sequences.
int64_t draw_size_limit(const Kernel& kernel, Random& random) {
  return size_of(kernel->body) * 2 + (random.percent(5) ? 3000 : 300);
}

}  // namespace

void verify_result(const Applied& applied) {
  try {
    verify(applied.kernel);
  } catch (const Error& error) {
    throw InvalidResult(fmt::format("'{}' gave an invalid kernel: {}", applied.text, error.what()));
  }
}

Sampler::Sampler(const StepList& steps, int max_steps)
    : steps_(&steps), max_steps_(max_steps), counts_(steps.kinds().size()) {}

History Sampler::sample(const Kernel& kernel, Random random, const Listener& listener) {
  std::ranges::fill(counts_, StepCount{});
  History history{kernel};
  if (max_steps_ <= 0) return history;
  const int64_t length = random.between(1, max_steps_);
  const int64_t size_limit = draw_size_limit(kernel, random);
  KindLottery lottery(steps_->kinds());
  std::optional<Outline> outline;
  for (int64_t left = (length + 3) * attempts_per_step; left > 0 && std::ssize(history.steps) < length;
       --left) {
    const std::optional<size_t> kind = lottery.draw(random);
    if (!kind) break;
    if (!outline) outline.emplace(history.kernel());
    const std::unique_ptr<Step> step = steps_->kinds()[*kind].draw(*outline, random);
    if (!step) {
      lottery.rule_out(*kind);
      continue;
    }
    if (listener) listener(history, *step);
    Result<Applied> result = step->apply(*outline);
    if (!result) {
      ++counts_[*kind].refused;
      lottery.discourage(*kind);
    } else if (!result->changed || size_of(result->kernel->body) > size_limit) {
      lottery.rule_out(*kind);
    } else {
      verify_result(*result);
      ++counts_[*kind].applied;
      history.steps.push_back(std::move(*result));
      outline.reset();
      lottery.reset();
    }
  }
  return history;
}

History randomize(const Kernel& kernel, uint64_t seed, int max_steps, const StepList& steps) {
  return Sampler(steps, max_steps).sample(kernel, Random(seed));
}

}  // namespace nestsmith
