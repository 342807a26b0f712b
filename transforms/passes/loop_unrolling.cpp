// Replaces short innermost loops by copies of their bodies, from the inside out, and then runs several
// iterations of the other innermost loops in each trip. The order stays, so it is always legal.

#include <nestsmith/transforms/passes/pass_steps.h>
#include <nestsmith/transforms/rewrite/estimates.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/transforms/rewrite/tiling.h>
#include <nestsmith/transforms/rewrite/unrolling.h>

namespace nestsmith {
namespace {

constexpr int64_t most_full_trips = 16;
// In nodes. These bound the growth, however often the pass runs.
constexpr int64_t largest_full_copy = 600;
constexpr int64_t largest_unrolled_body = 160;

// A rewrite of an innermost loop, which gives nothing if it would not pay.
using Unroller = std::optional<Block> (*)(const Outline&, const Site&);

std::optional<Block> fully_unrolled(const Outline& outline, const Site& site) {
  const Loop& loop = site.loop();
  const int64_t trips = (loop.hi - loop.lo).as_int().value_or(0);
  if (loop.marks.vector != 0 || loop.marks.parallel || trips < 1 || trips > most_full_trips ||
      trips * size_of(loop.body) > largest_full_copy) {
    return std::nullopt;
  }
  const Nest nest = single_loop(outline, site);
  return nest.prelude.before(copies_of(nest.body, loop.var, nest.loops[0].lo, trips));
}

// Such a loop waits on its own stores, and the back end keeps the last one in a register only if it is alone.
bool may_be_recurrence(const Site& loop) {
  bool found = false;
  for (const Site& site : is_recorded_independent(loop.loop()) ? std::span<const Site>() : loop.inside()) {
    if (!site.is<Store>()) continue;
    for_each_cell(*site.stmt, [&](Name buffer, const Exprs& indices, bool) {
      found |= buffer == site.store().buffer && indices != site.store().indices;
    });
  }
  return found;
}

std::optional<Block> partly_unrolled(const Outline& outline, const Site& site) {
  const Loop& loop = site.loop();
  const Scope& scope = outline.scope(site);
  const int64_t lanes = std::max(loop.marks.vector, 1);
  int64_t factor = 4;
  while (factor * size_of(loop.body) > largest_unrolled_body || factor * lanes > limits::vector_width)
    factor /= 2;
  // Leftover loops are among those that are too short, and so are never unrolled in their turn.
  const int64_t shortest = lanes > 1 ? 2 * limits::vector_width : most_full_trips;
  if (factor < 2 || (lanes == 1 && may_be_recurrence(site)) || !scope.is_index_arithmetic(loop.lo) ||
      !scope.is_index_arithmetic(loop.hi) || usual_trips(outline, site) < static_cast<double>(shortest) ||
      scope.proves_le(loop.hi - loop.lo, integer(shortest - 1))) {
    return std::nullopt;
  }
  const Nest nest = single_loop(outline, site);
  // Copies of a vector loop's body would have strides. The back end opens a short vector loop instead.
  if (lanes > 1) {
    const Name blocks = fresh_name(outline, loop.var.str() + "_o");
    return nest.prelude.before(tiled(nest, {{factor * lanes}, {blocks, loop.var}}));
  }
  return nest.prelude.before(in_groups(nest, factor, [&](const Expr& first, const Scope&) {
    return copies_of(nest.body, loop.var, first, factor);
  }));
}

Kernel with_innermost_loops(const Outline& outline, Unroller unroll) {
  constexpr int64_t largest_kernel = 20000;
  int64_t room = largest_kernel - size_of(outline.kernel()->body);
  return with_unique_names(outline.replace_each([&](const Site& site) {
    const bool is_innermost = site.is<Loop>() && (*site.stmt)->loop_depth == 1;
    std::optional<Block> copies = is_innermost && room > 0 ? unroll(outline, site) : std::nullopt;
    if (copies) room -= size_of(*copies);
    return copies;
  }));
}

struct LoopUnrolling : WholeKernel {
  static constexpr StepInfo info{"loop_unrolling",
                                 "Unrolls innermost loops: short ones fully, and others by up to 4.", 3};

  static Kernel apply(const Outline& outline, std::monostate) {
    const Kernel opened = with_innermost_loops(outline, fully_unrolled);
    return opened == outline.kernel() ? with_innermost_loops(outline, partly_unrolled)
                                      : apply(Outline(opened), {});
  }
};

}  // namespace

StepKind loop_unrolling_step() { return define<LoopUnrolling>(); }

}  // namespace nestsmith
