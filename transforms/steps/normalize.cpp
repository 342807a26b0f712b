// for i in lo..hi { S(i) }   =>   for i in 0..hi - lo { S(i + lo) }

#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Normalize : OnOneLoop {
  static constexpr StepInfo info{"normalize", "Starts a loop at 0.", 8};

  static Kernel apply(const Outline& outline, const Site* site) {
    return site->loop().lo.as_int() == 0 ? outline.kernel() : shifted(outline, *site, {});
  }
};

}  // namespace

StepKind normalize_step() { return define<Normalize>(); }

}  // namespace nestsmith
