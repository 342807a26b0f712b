#include <fmt/core.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/analysis/work_limit.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/ir/verify.h>
#include <nestsmith/transforms/passes/passes.h>

#include <algorithm>
#include <numeric>

namespace nestsmith {
namespace {

constexpr int64_t attempts_per_step = 6;

// Draws kinds of step by weight, and learns as one sequence grows.
class KindLottery {
 public:
  // Where every stage is off the passes come most often, so that they meet one another as in an episode.
  KindLottery(std::span<const StepKind> kinds, bool favours_passes) : lasting_(kinds.size()) {
    std::ranges::transform(kinds, lasting_.begin(), [&](const StepKind& kind) {
      const bool favoured = favours_passes && std::ranges::count(pass_names, kind.info.name) > 0;
      return kind.info.weight * 64 * (favoured ? 16 : 1);
    });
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

// Each `/`, `%`, min or max in index arithmetic splits the analyses' cases or adds a variable to their
// systems, and one of two variables adds several.
int64_t knots_in(const Expr& expr) {
  if (expr->depth == 1) return 0;
  int64_t knots = 0;
  if (const auto* apply = expr.as<Apply>(); apply != nullptr && expr.type() == Type::I64 && expr->pure()) {
    knots = apply->op == Op::Min || apply->op == Op::Max || apply->args.back().as_int() ? 1 : 2;
  }
  for_each_child(expr, [&](const Expr& child) { knots += knots_in(child); });
  return knots;
}

// A float, since the count may be past every limit.
double cells_of(const Kernel& kernel, const Buffer& buffer) {
  double cells = 1;
  try {
    for (const Expr& dim : buffer.dims)
      cells *= static_cast<double>(std::max<int64_t>(value_at_sizes(*kernel, dim), 0));
  } catch (const Error&) {
    return std::numeric_limits<double>::infinity();
  }
  return cells;
}

// What makes a kernel slow to analyse, to compile and to run.
struct Bulk {
  int64_t nodes = 0;
  int loop_depth = 0;
  int64_t knots = 0;
  double cells = 0;  // of the arguments and temporaries, at the current sizes

  static Bulk of(const Kernel& kernel) {
    Bulk bulk{size_of(kernel->body)};
    for (const Stmt& stmt : kernel->body) bulk.loop_depth = std::max<int>(bulk.loop_depth, stmt->loop_depth);
    for (const Buffer& argument : kernel->arguments) bulk.cells += cells_of(kernel, argument);
    for_each_stmt(kernel->body, [&](const Stmt& stmt) {
      for_each_expr(stmt, [&](const Expr& expr) { bulk.knots += knots_in(expr); });
      if (const auto* tmp = stmt.as<Buffer>()) bulk.cells += cells_of(kernel, *tmp);
    });
    return bulk;
  }

  [[nodiscard]] Bulk grown_by(const Bulk& more) const {
    return {2 * nodes + more.nodes, loop_depth + more.loop_depth, 2 * knots + more.knots,
            2 * cells + more.cells};
  }
  [[nodiscard]] bool exceeds(const Bulk& limit) const {
    return nodes > limit.nodes || loop_depth > limit.loop_depth || knots > limit.knots || cells > limit.cells;
  }
};

struct Room {
  uint64_t percent;     // of sequences
  Bulk growth;          // past twice the first kernel's bulk
  int64_t solver_rows;  // for one step
};

// A step on a tangled kernel costs ten to a hundred times as much as one on a plain kernel, so the more room,
// the fewer sequences get it.
constexpr std::array rooms = {Room{87, {100, 2, 4, 2e4}, 1000}, Room{12, {200, 3, 24, 5e4}, 2500},
                              Room{1, {2000, 6, 200, 5e5}, 200000}};
// No step has to analyse the last kernel of a sequence, so any may grow this far.
constexpr Bulk last_growth{400, 6, 200, 5e4};

const Room& draw_room(Random& random) {
  uint64_t ticket = random.below(100);
  return *std::ranges::find_if(
      rooms, [&](const Room& room) { return std::exchange(ticket, ticket - room.percent) < room.percent; });
}

// Nothing if the step's proofs take more than the room allows.
std::optional<Result<Applied>> apply_within(const Room& room, Step& step, const Outline& outline) {
  try {
    const WorkLimit allowance(room.solver_rows);
    return step.apply(outline);
  } catch (const WorkLimitReached&) {
    return std::nullopt;
  }
}

// Most are of middling length: a short one says little, and in a long one the last steps cost the most.
int64_t draw_length(int64_t most, Random& random) {
  return random.percent(25) ? random.between(1, most) : random.between((most + 4) / 5, (3 * most + 4) / 5);
}

}  // namespace

void verify_result(const Applied& applied) {
  try {
    verify(applied.kernel);
  } catch (const Error& error) {
    throw fuzz::StepFailure(fuzz::FailureKind::InvalidKernel,
                            fmt::format("'{}' gave an invalid kernel: {}", applied.text, error.what()));
  }
}

Sampler::Sampler(const StepList& steps, int max_steps)
    : steps_(&steps), max_steps_(max_steps), counts_(steps.kinds().size()) {}

History Sampler::sample(const Kernel& kernel, Random random, const Listener& listener) {
  std::ranges::fill(counts_, StepCount{});
  History history{kernel};
  if (max_steps_ <= 0) return history;
  const int64_t length = draw_length(max_steps_, random);
  const Bulk start = Bulk::of(kernel);
  const Room& room = draw_room(random);
  const auto fits = [&](const Kernel& result) {
    const Bulk bulk = Bulk::of(result);
    const bool is_last = std::ssize(history.steps) + 1 == length;
    return !bulk.exceeds(start.grown_by(room.growth)) ||
           (is_last && !bulk.exceeds(start.grown_by(last_growth)));
  };
  KindLottery lottery(steps_->kinds(), kernel->without.all());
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
    std::optional<Result<Applied>> outcome = apply_within(room, *step, *outline);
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
    } else if (!fits(result->kernel)) {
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
