// for i in lo..hi { S(i) }   =>   for i in lo + N..hi + N { S(i - N) }

#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Shift : OnOneLoop {
  static constexpr StepInfo info{"shift",
                                 "Adds N to a loop's index values, which delays it when it is fused.", 6};

  int64_t offset = 0;

  Fields fields() { return {target(), {"by", "N", Meaning::Offset, &offset}}; }

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    if (offset == 0) return outline.kernel();
    return shifted(outline, *site, integer(offset));
  }
};

}  // namespace

StepKind shift_step() { return define<Shift>(); }

}  // namespace nestsmith
