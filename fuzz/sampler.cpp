#include <fmt/core.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/analysis/work_limit.h>
#include <nestsmith/ir/verify.h>

#include <algorithm>
#include <numeric>

namespace nestsmith {
namespace {

constexpr int64_t attempts_per_step = 6;

// Draws kinds of step by weight, and learns as one sequence grows.
class KindLottery {
 public:
  explicit KindLottery(std::span<const StepKind> kinds) : lasting_(kinds.size()) {
    std::ranges::transform(kinds, lasting_.begin(),
                           [](const StepKind& kind) { return kind.info.weight * 64; });
    weights_ = lasting_;
  }

  // These two hold until the kernel changes.
  void found_nothing(size_t kind) { weights_[kind] = 0; }
  void was_refused(size_t kind) { weights_[kind] /= 2; }

  // Else the kinds that always apply would crowd out the others.
  void was_applied(size_t kind) {
    lasting_[kind] -= lasting_[kind] / 2;
    weights_ = lasting_;
  }

  void grew_too_much(size_t kind) {
    lasting_[kind] /= 4;
    weights_[kind] = 0;
  }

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
  std::vector<int64_t> lasting_;
  std::vector<int64_t> weights_;
};

struct Bulk {
  int64_t nodes = 0;
  int loop_depth = 0;
  int64_t solver_rows = 0;  // for one step

  explicit Bulk(const Kernel& kernel) : nodes(size_of(kernel->body)) {
    for (const Stmt& stmt : kernel->body) loop_depth = std::max<int>(loop_depth, stmt->loop_depth);
  }
  [[nodiscard]] bool exceeds(const Bulk& limit) const {
    return nodes > limit.nodes || loop_depth > limit.loop_depth;
  }
};

// Large code costs more to compile, and deep nests far more to analyse, while at small sizes most of their
// loops make one trip. So both get a small share of the sequences.
Bulk draw_limit(const Kernel& kernel, Random& random) {
  const bool generous = random.percent(4);
  Bulk limit(kernel);
  limit.nodes = limit.nodes * 2 + (generous ? 2000 : 200);
  limit.loop_depth += generous ? 6 : 3;
  limit.solver_rows = generous ? 200000 : 2500;
  return limit;
}

// Nothing if the step's proofs take more than the limit allows.
std::optional<Result<Applied>> apply_within(const Bulk& limit, Step& step, const Outline& outline) {
  try {
    const WorkLimit allowance(limit.solver_rows);
    return step.apply(outline);
  } catch (const WorkLimitReached&) {
    return std::nullopt;
  }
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
  const Bulk limit = draw_limit(kernel, random);
  KindLottery lottery(steps_->kinds());
  std::optional<Outline> outline;
  for (int64_t left = (length + 3) * attempts_per_step; left > 0 && std::ssize(history.steps) < length;
       --left) {
    const std::optional<size_t> kind = lottery.draw(random);
    if (!kind) break;
    if (!outline) outline.emplace(history.kernel());
    const std::unique_ptr<Step> step = steps_->kinds()[*kind].draw(*outline, random);
    if (!step) {
      lottery.found_nothing(*kind);
      continue;
    }
    if (listener.before_trying) listener.before_trying(history, *step);
    std::optional<Result<Applied>> outcome = apply_within(limit, *step, *outline);
    if (!outcome) {
      lottery.grew_too_much(*kind);
      continue;
    }
    Result<Applied>& result = *outcome;
    if (!result) {
      ++counts_[*kind].refused;
      lottery.was_refused(*kind);
      if (listener.on_refusal) listener.on_refusal(history, *kind, *step, result.error());
    } else if (!result->changed) {
      lottery.found_nothing(*kind);
    } else if (Bulk(result->kernel).exceeds(limit)) {
      lottery.grew_too_much(*kind);
    } else {
      verify_result(*result);
      ++counts_[*kind].applied;
      counts_[*kind].cases = 1;
      history.steps.push_back(std::move(*result));
      outline.reset();
      lottery.was_applied(*kind);
    }
  }
  return history;
}

History randomize(const Kernel& kernel, uint64_t seed, int max_steps, const StepList& steps) {
  return Sampler(steps, max_steps).sample(kernel, Random(seed));
}

}  // namespace nestsmith
