#include <nestsmith/backends/native/regalloc/allocation.h>

namespace nestsmith::native {
namespace {

constexpr double copy_cost = 0.2;
constexpr double load_cost = 4;
constexpr double store_cost = 1;
constexpr double cheap_constant_cost = 0.2;
constexpr double dear_constant_cost = 1;

double cost_of(const MachineFunction& function, const AllocatedInst& step) {
  if (step.action == Action::Spill) return store_cost;
  if (step.action == Action::Reload) return load_cost;
  const Inst& inst = function.code[step.inst];
  switch (inst.kind) {
    case Kind::Copy: return step.def == step.uses[0] ? 0 : copy_cost;
    case Kind::Constant: return inst.type == RegType::Integer ? cheap_constant_cost : dear_constant_cost;
    case Kind::Load: return load_cost;
    case Kind::Store: return store_cost;
    default: return 0;
  }
}

}  // namespace

double spill_score(const MachineFunction& function, const Allocation& allocation) {
  double score = 0;
  for (const AllocatedInst& step : allocation.code) {
    score += cost_of(function, step) * function.blocks[step.block].frequency;
  }
  return score;
}

}  // namespace nestsmith::native
