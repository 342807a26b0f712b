#pragma once

#include <nestsmith/transforms/script.h>

namespace nestsmith::tuning {

struct StepTime {
  double seconds = 0;
  bool is_cut_short = false;  // so a whole run takes longer
  std::string failure;        // why there is no time, if there is none
};

// Of the start, and after each step. The first and the last are always whole, and the others share `seconds`.
std::vector<StepTime> step_times(const History& history, int threads, double seconds);

}  // namespace nestsmith::tuning
