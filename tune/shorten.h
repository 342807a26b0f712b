#pragma once

#include <nestsmith/tune/draft.h>

namespace nestsmith::tuning {

// Leaves out each step, with those that are then refused, if `is_as_good` says so of the kernel that results.
History shortened(History history, StepMemo& memo,
                  const std::function<bool(const Kernel& shorter, const Kernel& longer)>& is_as_good);

}  // namespace nestsmith::tuning
