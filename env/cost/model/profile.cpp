#include <nestsmith/env/cost/model/evaluator.h>
#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::cost {
namespace {

// About this many nodes are evaluated for each nest.
constexpr double sampled_nodes = 12000;
constexpr int64_t least_outer_share = 16;
// Those in a call are not known beforehand.
constexpr double nodes_in_a_call = 100;

// What a statement does that matters to the profile.
struct Steering {
  const Stmt* stmt;
  std::vector<const Expr*> branches;  // of a store or a `let`
  std::vector<Steering> body, else_body;
  bool is_needed = false;  // the loop's variable, or the `let`
  // Of the body: the nodes to evaluate, and the deepest nest of loops that must be sampled.
  double nodes = 0;
  int sampled_depth = 0;
};

class Profiler {
 public:
  Profiler(const Kernel& kernel, const std::unordered_set<const void*>& branches)
      : evaluator_(kernel, branches, profile_) {}

  Profile run(const Block& body) && {
    Steering whole{};
    whole.body = plan(body, whole);
    for (const Steering& top : whole.body)
      visit(top, 1, std::clamp(sampled_nodes / (top.nodes + 1), 48.0, 400.0));
    evaluator_.finish();
    return std::move(profile_);
  }

 private:
  void need(const Expr& expr, Steering& parent) {
    parent.nodes += expr->size + (expr->has_call ? nodes_in_a_call : 0);
    for_each_node(expr, [&](const Expr& node) {
      if (const auto* var = node.as<Var>()) needed_[var->name] = true;
    });
  }

  void find_branches(const Expr& expr, Steering& steering, Steering& parent) {
    if (!evaluator_.is_branch(expr))
      return for_each_child(expr, [&](const Expr& child) { find_branches(child, steering, parent); });
    steering.branches.push_back(&expr);
    need(expr, parent);
  }

  // Backwards, so that a name's uses are seen before it.
  std::vector<Steering> plan(const Block& block, Steering& parent) {
    std::vector<Steering> planned;
    for (size_t i = block.size(); i-- > 0;) {
      const Stmt& stmt = block[i];
      Steering steering{&stmt};
      const auto* loop = stmt.as<Loop>();
      const auto* branch = stmt.as<If>();
      if (loop != nullptr || branch != nullptr)
        steering.body = plan(loop != nullptr ? loop->body : branch->then_body, steering);
      if (branch != nullptr) steering.else_body = plan(branch->else_body, steering);
      steering.is_needed =
          (loop != nullptr || stmt.as<Let>() != nullptr) && needed_.find(name_of(stmt)) != nullptr;
      const bool is_evaluated = loop != nullptr || branch != nullptr || steering.is_needed;
      for_each_expr(stmt, [&](const Expr& expr) {
        is_evaluated ? need(expr, parent) : find_branches(expr, steering, parent);
      });
      if (!is_evaluated && steering.branches.empty()) continue;
      parent.nodes += steering.nodes;
      parent.sampled_depth = std::max(
          parent.sampled_depth, steering.sampled_depth + (loop != nullptr && steering.is_needed ? 1 : 0));
      planned.push_back(std::move(steering));
    }
    std::ranges::reverse(planned);
    return planned;
  }

  // The allowance is how many points may be sampled below here.
  void visit(const Steering& steering, double weight, double allowance) {
    const Stmt& stmt = *steering.stmt;
    if (const auto* loop = stmt.as<Loop>()) return visit_loop(*loop, steering, weight, allowance);
    if (const auto* branch = stmt.as<If>()) {
      const bool holds = evaluator_.decide(branch->condition, weight);
      for (const Steering& inner : holds ? steering.body : steering.else_body)
        visit(inner, weight, allowance);
    } else if (steering.is_needed) {
      evaluator_.bind(name_of(stmt), evaluator_.evaluate(stmt.as<Let>()->value, weight));
    }
    for (const Expr* expr : steering.branches) evaluator_.evaluate(*expr, weight);
  }

  void visit_loop(const Loop& loop, const Steering& steering, double weight, double allowance) {
    const Sampled lo = evaluator_.evaluate(loop.lo, weight);
    const Sampled hi = evaluator_.evaluate(loop.hi, weight);
    const __int128_t span = __int128_t{hi.value.as<int64_t>()} - lo.value.as<int64_t>();
    const auto trips = static_cast<int64_t>(std::clamp<__int128_t>(span, 0, int64_t{1} << 60U));
    LoopProfile& profile = profile_.loops[&loop];
    profile.on_data |= lo.on_data() || hi.on_data();
    if (profile.samples.empty() || profile.samples.back().trips != trips)
      profile.samples.push_back({0, trips});
    profile.samples.back().weight += weight;
    if (trips == 0) return;

    // An error further out is the greater, and inner loops are often short, so an outer one gets more.
    const int64_t share = share_of(allowance, steering.sampled_depth + 1);
    const int64_t taken =
        steering.is_needed
            ? std::min(trips, allowance >= 3 * least_outer_share ? std::max(share, least_outer_share) : share)
            : 1;
    const auto iterate = [&](int64_t index, double count) {
      evaluator_.bind(loop.var, {{lo.value.bits + static_cast<uint64_t>(index)}});
      for (const Steering& inner : steering.body)
        visit(inner, std::min(weight * count, 1e100), allowance / static_cast<double>(taken));
    };
    // The first and the last iteration are often unlike the rest, so each stands for itself alone.
    const int64_t ends = taken >= 4 ? 1 : 0;
    if (ends != 0) iterate(0, 1);
    const int64_t strata = taken - 2 * ends;
    const auto edge = [&](int64_t stratum) {
      return ends + static_cast<int64_t>(__int128_t{trips - 2 * ends} * stratum / strata);
    };
    for (int64_t stratum = 0; stratum < strata; ++stratum) {
      const int64_t width = edge(stratum + 1) - edge(stratum);
      iterate(edge(stratum) + static_cast<int64_t>(scramble(++draws_) % width), static_cast<double>(width));
    }
    if (ends != 0) iterate(trips - 1, 1);
  }

  // The least number whose power of `depth` reaches the allowance.
  static int64_t share_of(double allowance, int depth) {
    if (depth == 1) return static_cast<int64_t>(allowance) + 1;
    for (int64_t share = 1;; ++share) {
      double points = 1;
      for (int level = 0; level < depth; ++level) points *= static_cast<double>(share);
      if (points >= allowance) return share;
    }
  }

  Profile profile_;
  Evaluator evaluator_;
  NameMap<bool> needed_;
  uint64_t draws_ = 0;
};

}  // namespace

std::optional<double> Profile::chance_of(const void* condition) const {
  const auto found = conditions.find(condition);
  if (found == conditions.end() || found->second.reached == 0) return std::nullopt;
  return found->second.held / found->second.reached;
}

Profile profile_of(const Kernel& kernel, const std::unordered_set<const void*>& branches) {
  return Profiler(kernel, branches).run(kernel->body);
}

}  // namespace nestsmith::cost
