// Removes what cannot run and what no output depends on: stores, lets, tmps, loops, branches and functions.

#include <nestsmith/transforms/passes/pass_steps.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/functions.h>
#include <nestsmith/transforms/rewrite/simplify_block.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

// Goes by literals alone: deciding other conditions is constant_folding's work.
Block without_unreachable_code(const Block& block) {
  Block kept;
  for (const Stmt& stmt : block) {
    const auto* branch = stmt.as<If>();
    const auto* loop = stmt.as<Loop>();
    if (branch != nullptr && branch->condition.as_int()) {
      append(kept, without_unreachable_code(branch->condition.as_int() == 1 ? branch->then_body
                                                                            : branch->else_body));
    } else if (loop == nullptr || !loop->lo.as_int() || !loop->hi.as_int() ||
               loop->lo.as_int() < loop->hi.as_int()) {
      kept.push_back(stmt->depth > 1 ? map_parts(stmt, {}, without_unreachable_code) : stmt);
    }
  }
  return kept;
}

struct DeadCodeElimination : WholeKernel {
  static constexpr StepInfo info{"dead_code_elimination",
                                 "Removes code that cannot run, or on which no output depends.", 3};

  static Kernel apply(const Outline& outline, std::monostate) {
    const Kernel& kernel = outline.kernel();
    const Kernel reachable = kernel.with_body(without_idle_code(without_unreachable_code(kernel->body)));
    const Kernel live = after_step(eliminate_dead_stores_step(), Outline(reachable)).value_or(reachable);
    return with_stage_on(without_unused_functions(live), Stage::DeadValueRemoval);
  }
};

}  // namespace

StepKind dead_code_elimination_step() { return define<DeadCodeElimination>(); }

}  // namespace nestsmith
