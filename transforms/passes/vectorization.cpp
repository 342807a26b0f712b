// Marks loops `vector`: those that are recorded as independent, at any depth, and innermost reductions. In
// each nest it takes the loop that a rough count of instructions favours, or none.

#include <nestsmith/ir/analysis/calls.h>
#include <nestsmith/transforms/passes/pass_steps.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/estimates.h>
#include <nestsmith/transforms/rewrite/lanes.h>

#include <cmath>
#include <unordered_map>

namespace nestsmith {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
constexpr double scalar_access = 2;
// For each lane.
constexpr double gathered_lane = 2.5;
constexpr double scattered_lane = 5;
constexpr double lane_in_turn = 8;
// The back end shuffles whole vectors up to this stride.
constexpr double longest_shuffled = 4;
constexpr int64_t most_cells_per_lane = 256;

class VectorChoice {
 public:
  explicit VectorChoice(const Outline& outline) : outline_(outline) {
    for (const Site* loop : outline.loops()) trips_[loop] = usual_trips(outline, *loop);
    for (const Site& site : outline.sites()) {
      if (site.parent == nullptr) best_cost(site);
    }
  }

  // 0 unless the loop is to be marked, provided that no loop around it is.
  [[nodiscard]] int lanes_for(const Site& site) const {
    const auto found = chosen_.find(&site);
    return found != chosen_.end() ? found->second : 0;
  }

 private:
  struct Lanes {
    const Site& loop;
    Strides strides;
    double count;
  };

  template <class Cost>
  static double sum_inside(const Site& site, const Cost& cost_of) {
    double total = 0;
    const std::span<const Site> inside = site.inside();
    for (size_t k = 0; k < inside.size(); k += inside[k].descendants + 1) total += cost_of(inside[k]);
    return total;
  }

  double best_cost(const Site& site) {
    double own = arithmetic_in(site);
    for_each_cell(*site.stmt, [&](Name, const Exprs&, bool) { own += scalar_access; });
    if (site.descendants == 0 || (site.is<Loop>() && site.loop().marks.vector != 0)) return own;
    const double body = sum_inside(site, [&](const Site& child) { return best_cost(child); });
    if (!site.is<Loop>()) return own + body;

    const double trips = trips_[&site];
    const double scalar = trips * (body + 1);
    if (!is_recorded_independent(site.loop()) && !may_be_reduction(site)) return scalar;
    int lanes = default_lanes(site.loop());
    // A tie goes to the loops inside, whose accesses stay closer together.
    const auto cost = [&] { return 1.2 * std::ceil(trips / lanes) * group_cost(site, lanes); };
    if (cost() >= scalar) return scalar;
    if (!is_recorded_independent(site.loop())) lanes = LaneCheck(outline_, site).widest_up_to(lanes);
    const double vector = lanes >= 2 ? cost() : never;
    if (vector < scalar) chosen_[&site] = lanes;
    return std::min(vector, scalar);
  }

  static bool may_be_reduction(const Site& loop) {
    const auto updates_one_cell = [&](const Site& site) {
      const auto* store = site.stmt->as<Store>();
      return store != nullptr && store->update &&
             !uses_what_it_declares(load(store->buffer, Type::I64, store->indices), loop);
    };
    return (*loop.stmt)->loop_depth == 1 && std::ranges::any_of(loop.inside(), updates_one_cell);
  }

  double group_cost(const Site& loop, int count) {
    const Lanes lanes{loop, {outline_, loop}, static_cast<double>(count)};
    return 1 + sum_inside(loop, [&](const Site& child) { return vector_cost(child, lanes); });
  }

  double vector_cost(const Site& site, const Lanes& lanes) {
    if (!suits_lanes(site, lanes)) return never;
    double cost = arithmetic_in(site);
    for_each_cell(*site.stmt, [&](Name buffer, const Exprs& indices, bool writes) {
      cost += access_cost(site, *outline_.scope(site).buffer(buffer), indices, writes, lanes);
    });
    if (site.descendants == 0) return cost;
    const double body = sum_inside(site, [&](const Site& child) { return vector_cost(child, lanes); });
    return cost + (site.is<Loop>() ? trips_[&site] * (body + 1) : body);
  }

  [[nodiscard]] bool suits_lanes(const Site& site, const Lanes& lanes) const {
    const Kernel& kernel = outline_.kernel();
    if (const auto* tmp = site.stmt->as<Buffer>()) {
      double cells = 1;
      for (const Expr& dim : tmp->dims)
        cells *= static_cast<double>(Scope(kernel, Sizes::Current).range(dim).hi);
      return cells <= most_cells_per_lane;
    }
    bool suits = !site.is<Loop>() || site.loop().marks.vector == 0;
    for_each_expr(*site.stmt, [&](const Expr& expr) {
      // At a real call the lanes would take turns.
      const bool calls = expr->has_call && (!kernel->runs(Stage::CallInlining) || may_recurse(*kernel, expr));
      suits &= !calls && (!site.is<Loop>() || lanes.strides.of_value(expr) == 0);
    });
    return suits;
  }

  [[nodiscard]] double access_cost(const Site& site, const Buffer& buffer, const Exprs& indices, bool writes,
                                   const Lanes& lanes) const {
    const double stride = std::abs(lanes.strides.of_cell(buffer, indices).value_or(never));
    const bool is_local = lanes.strides.is_local(buffer.name);
    if (stride > (is_local ? 0 : longest_shuffled))
      return lanes.count * (writes ? scattered_lane : gathered_lane);
    if (stride > 1) return stride * (writes ? 2 : 1) * scalar_access;
    const bool keeps_order = writes && stride == 0 && !is_local &&
                             (!site.store().update || (is_float(buffer.type) && !outline_.kernel()->relaxed));
    return keeps_order ? lanes.count * lane_in_turn : scalar_access;
  }

  const Outline& outline_;
  std::unordered_map<const Site*, double> trips_;
  std::unordered_map<const Site*, int> chosen_;
};

struct Vectorization : WholeKernel {
  static constexpr StepInfo info{"vectorization",
                                 "Vectorizes independent loops and reductions, where that should pay.", 4};

  static Kernel apply(const Outline& outline, std::monostate) {
    const VectorChoice choice(outline);
    return outline.replace_each([&](const Site& site) -> std::optional<Block> {
      const int lanes = choice.lanes_for(site);
      return lanes != 0 ? std::optional(vectorized(outline, site, lanes)) : std::nullopt;
    });
  }
};

}  // namespace

StepKind vectorization_step() { return define<Vectorization>(); }

}  // namespace nestsmith
