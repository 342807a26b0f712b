#pragma once
// From choices to a script. The rules see accesses, strides and trip counts, and never a kernel's name. Each
// step is checked as any other is, so a rule that misjudges costs time alone.

#include <nestsmith/tune/choices.h>
#include <nestsmith/tune/draft.h>
#include <nestsmith/tune/leaf.h>

namespace nestsmith::tuning {

struct Machine {
  int threads = 1;
  int vector_bytes = 32;
  int vector_registers = 16;
};

struct Workbench {
  Draft& draft;
  Choices& choices;
  Machine machine;
};

// Runs those that follow, in order.
History schedule(const Kernel& kernel, Choices& choices, const Machine& machine, StepMemo& memo);

// Between nests: inlines, fuses, slides windows and tiles time loops.
void join_stages(const Workbench& bench);
void factor_reductions(const Workbench& bench);
// Within each busy nest: orders and blocks its loops, packs its operands and jams its rows.
void arrange_nests(const Workbench& bench);
void mark_vector_loops(const Workbench& bench);
void mark_parallel_loops(const Workbench& bench);

}  // namespace nestsmith::tuning
