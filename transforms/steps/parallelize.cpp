// Marks a loop `parallel`. Legal if it carries no dependence at all.

#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/transforms/legality.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Parallelize : OnOneLoop {
  static constexpr StepInfo info{"parallelize", "Shares a loop's iterations among threads.", 8};

  [[nodiscard]] Verdict legal(const Outline& outline, const Site* site) const {
    const std::optional<Conflict> conflict = carried_conflict(site->loop(), outline.scope(*site));
    const bool reduces = conflict && conflict->first.update() && conflict->second.update();
    return verdict_on(conflict,
                      reduces ? fmt::format("rfactor {} over {}", name_of(*conflict->first.stmt), loop) : "");
  }

  static Kernel apply(const Outline& outline, const Site* site) {
    Loop marked = site->loop();
    marked.marks.parallel = true;
    return outline.replace(*site, {rebuilt(marked, marked.lo, marked.hi, marked.body, (*site->stmt)->where)});
  }
};

}  // namespace

StepKind parallelize_step() { return define<Parallelize>(); }

}  // namespace nestsmith
