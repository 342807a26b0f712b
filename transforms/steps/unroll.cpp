// Replaces a loop by copies of its body, or runs N copies in each trip. The order stays, so it is always
// legal.

#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>
#include <nestsmith/transforms/rewrite/unrolling.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Unroll {
  static constexpr StepInfo info{"unroll",
                                 "Copies a loop's body: once for each iteration, or N times in each trip."};

  Name loop;
  int64_t factor = 0;

  Fields fields() {
    return {{"", "L", Meaning::Loop, &loop}, Field{"by", "N", Meaning::Factor, &factor}.or_absent()};
  }

  struct Plan {
    Nest nest;
    Expr trips;
    Interval possible_trips;
  };

  [[nodiscard]] Result<Plan> match(const Outline& outline) const {
    const Result<const Site*> site = outline.loop(loop);
    if (!site) return refused(site);
    if (factor == 1) return unsupported("a factor of 1 changes nothing");
    Plan plan{single_loop(outline, **site)};
    if (factor != 0) return plan;

    const Loop& header = plan.nest.loops[0];
    const Scope& scope = plan.nest.prelude.scope();
    plan.trips = trip_count(header.lo, header.hi, scope);
    const std::optional<int64_t> most = constant_bound(plan.trips, scope, most_guarded_copies);
    plan.possible_trips = {std::max<int64_t>(0, scope.range(plan.trips).lo),
                           plan.trips.as_int().value_or(most.value_or(0))};
    if (plan.trips.as_int() || most) return plan;
    return unsupported(fmt::format("loop {} makes {} trips, which is not a fixed number", loop, plan.trips),
                       fmt::format("unroll {} by a factor, or specialize first", loop));
  }

  [[nodiscard]] Kernel apply(const Outline& outline, const Plan& plan) const {
    const Nest& nest = plan.nest;
    if (factor != 0) {
      const auto group = [&](const Expr& first, const Scope&) {
        return copies_of(nest.body, loop, first, factor);
      };
      return nest.replace_with(outline, in_groups(nest, factor, group));
    }
    const Loop& header = nest.loops[0];
    const auto [sure, most] = plan.possible_trips;
    const Block optional = guarded(lt(variable(loop), header.hi), nest.body);
    return nest.replace_with(outline, concatenated(copies_of(nest.body, loop, header.lo, sure),
                                                   copies_of(optional, loop, header.lo + sure, most - sure)));
  }

  // A loop whose trip count varies, but is never more than this, unrolls into guarded copies.
  static constexpr int64_t most_guarded_copies = 64;
};

}  // namespace

StepKind unroll_step() { return define<Unroll>(); }

}  // namespace nestsmith
