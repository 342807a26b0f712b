#include <nestsmith/tune/schedule.h>

namespace nestsmith::tuning {

History schedule(const Kernel& kernel, Choices& choices, const Machine& machine, StepMemo& memo) {
  Draft draft(kernel, memo);
  const Workbench bench{draft, choices, machine};
  draft.apply("specialize");
  if (draft.allows("simplify") && choices.flip("simplify", true, 0.1)) draft.apply("simplify");
  draft.apply("form_reductions");
  if (draft.allows("tail_call_optimization") && choices.flip("tail calls", true))
    draft.apply("tail_call_optimization");
  join_stages(bench);
  factor_reductions(bench);
  arrange_nests(bench);
  mark_vector_loops(bench);
  if (draft.allows("contract") && choices.flip("contract", true)) draft.apply("contract");
  if (machine.threads > 1) mark_parallel_loops(bench);
  return draft.history();
}

}  // namespace nestsmith::tuning
