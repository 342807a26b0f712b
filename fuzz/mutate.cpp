#include <nestsmith/fuzz/generator/mutation/mutant.h>
#include <nestsmith/fuzz/mutate.h>
#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/ir/verify.h>

namespace nestsmith {
namespace generator {
namespace {

struct Edit {
  bool (*apply)(Mutant&, Dice);
  uint64_t weight;
  bool may_read_unwritten;  // cells of an `out`
};

// Edits that add a dependence weigh the most.
constexpr std::array edits = {
    Edit{offset_access, 4, true},     Edit{bend_access, 3, true},     Edit{transpose_access, 1, true},
    Edit{read_written_cell, 5, true}, Edit{retarget_load, 4, true},   Edit{overwrite_source, 3, true},
    Edit{watch_cell, 2, false},       Edit{shrink_range, 4, true},    Edit{repeat_in_loop, 1, false},
    Edit{join_loops, 2, true},        Edit{swap_statements, 2, true}, Edit{duplicate_statement, 2, false},
    Edit{delete_statement, 2, true},  Edit{add_guard, 3, true},       Edit{expose_temporary, 1, false},
    Edit{change_operator, 2, false},  Edit{change_literal, 1, false}, Edit{add_operation, 2, false},
    Edit{change_update, 2, true},     Edit{change_type, 4, false},    Edit{split_value, 3, false},
    Edit{extract_function, 1, false}};

const Edit& draw_edit(Dice at) {
  uint64_t total = 0;
  for (const Edit& edit : edits) total += edit.weight;
  uint64_t ticket = at.below(total);
  const Edit* edit = edits.data();
  for (; ticket >= edit->weight; ++edit) ticket -= edit->weight;
  return *edit;
}

// An edit that does not apply, or is not allowed, leaves the later draws as they were.
void edit_once(Mutant& mutant, Dice at) {
  constexpr int attempts = 30;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const Edit& edit = draw_edit(at[attempt]["kind"]);
    if (!edit.apply(mutant, at[attempt])) continue;
    if (edit.may_read_unwritten) mutant.open_outputs();
    return;
  }
}

}  // namespace
}  // namespace generator

Kernel mutate_kernel(const Kernel& kernel, uint64_t seed, Features features) {
  const generator::Dice dice(seed);
  generator::Mutant mutant(kernel, dice["swarm"], features);
  const int count = dice["edits"].pick({1, 1, 1, 2, 2, 3});
  for (int edit = 0; edit < count; ++edit) generator::edit_once(mutant, dice["edit"][edit]);
  const Kernel edited(std::move(mutant.data));
  verify(edited);
  // A loop that looks the same may have lost its proof to an argument's new type or shape.
  return reprove_marks(edited, edited->arguments == kernel->arguments ? kernel : kernel.with_body({}));
}

}  // namespace nestsmith
