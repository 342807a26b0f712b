// Swaps two nested loops. What lies between them is first distributed into loops of its own, before and after
// the nest. Legal if both the distribution and the permutation are.

#include <nestsmith/ir/text/print.h>
#include <nestsmith/transforms/rewrite/fission.h>
#include <nestsmith/transforms/rewrite/permute.h>
#include <nestsmith/transforms/steps/steps.h>

#include <algorithm>
#include <memory>

namespace nestsmith {
namespace {

struct Interchange {
  static constexpr StepInfo info{"interchange",
                                 "Swaps two nested loops, distributing around what lies between them."};

  Name first, second;

  Fields fields() { return {{"", "L", Meaning::OuterLoop, &first}, {"", "L", Meaning::Enclosed, &second}}; }

  struct Plan {
    std::optional<Fission> fission;
    std::unique_ptr<Outline> distributed;  // what the nest points into, if there is a fission
    Nest nest;
    Names order;
  };

  [[nodiscard]] Result<Plan> match(const Outline& outline) const {
    const Result<Sites> sites = outline.loops(std::array{first, second});
    if (!sites) return refused(sites);
    const Site& outer = *std::ranges::min(*sites);
    const Site& inner = *std::ranges::max(*sites);
    if (!outer.encloses(inner))
      return unsupported(fmt::format("loops {} and {} are not nested", first, second));
    Names order;
    for (const Site* loop = &inner; loop != outer.enclosing_loop(); loop = loop->enclosing_loop()) {
      order.insert(order.begin(), loop->loop().var);
    }

    const auto is_opened = [&](const Site& site) { return site.encloses(inner); };
    const auto cuts_after = [&](const Site& site) {
      const auto does_work = [&](const Site& next) {
        return !is_declaration(*next.stmt) && !is_opened(next);
      };
      return &site == &inner ||
             (&site < &inner && std::none_of(&site + site.descendants + 1, &inner, does_work));
    };
    Result<Fission> fission = Fission::plan(outline, outer, is_opened, cuts_after);
    if (!fission) return refused(fission);
    std::unique_ptr<Outline> distributed;
    if (fission->parts() > 1)
      distributed = std::make_unique<Outline>(fission->apply(fission->part_of(inner)));

    const Outline& current = distributed ? *distributed : outline;
    Result<Nest> nest = perfect_nest(current, current.loops(order).value());
    if (!nest) return refused(nest);
    std::swap(order.front(), order.back());
    return Plan{distributed ? std::optional(*fission) : std::nullopt, std::move(distributed),
                std::move(*nest), order};
  }

  [[nodiscard]] static Verdict legal(const Outline&, const Plan& plan) {
    if (Verdict refusal = plan.fission ? plan.fission->verdict() : std::nullopt) return refusal;
    return verdict_on_permutation(plan.nest, plan.order);
  }

  [[nodiscard]] static Kernel apply(const Outline& outline, const Plan& plan) {
    return plan.nest.replace_with(plan.distributed ? *plan.distributed : outline,
                                  {permuted(plan.nest, plan.order)});
  }
};

}  // namespace

StepKind interchange_step() { return define<Interchange>(); }

}  // namespace nestsmith
