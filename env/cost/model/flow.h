#pragma once
// How often each block of machine code runs.

#include <nestsmith/backends/native/lower/program.h>
#include <nestsmith/env/cost/model/profile.h>

namespace nestsmith::cost {

struct BlockFlow {
  double runs = 0;         // in one run of the kernel
  double chance = 1;       // that the branch at its end, if any, falls through
  double trips = 1;        // of the loop whose header it is
  double taken = 0;        // jumps and taken branches in each run
  double surprises = 0;    // in each run, for a predictor that knows only how often its branch is taken
  bool on_data = false;    // the branch is
  bool guessed = false;    // and the profile only guessed that data
  bool recursive = false;  // it decides whether a function goes on to call another, or itself
  bool irregular = false;  // the trips of the loop that it ends vary
};

struct Flow {
  std::vector<std::vector<BlockFlow>> functions;
  bool guessed = false;  // so it may be far out
};

Flow flow_of(const Kernel& kernel, const native::Program& program);

}  // namespace nestsmith::cost
