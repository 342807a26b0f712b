#pragma once
// How often loops repeat and conditions hold, found by evaluating only what steers them, on the seeded
// inputs, at a sample of the iterations. A cell that the kernel writes is guessed to be like an input.

#include <nestsmith/ir/kernel.h>

#include <unordered_map>
#include <unordered_set>

namespace nestsmith::cost {

struct ConditionProfile {
  double reached = 0;
  double held = 0;
  bool guessed = false;
  bool recursive = false;  // it is in a function, and a call depends on it
  bool on_data = false;    // and not on sizes and loop variables alone
};

struct LoopProfile {
  struct Sample {
    double weight;
    int64_t trips;
  };
  std::vector<Sample> samples;
  bool on_data = false;
};

struct Profile {
  std::unordered_map<const void*, ConditionProfile> conditions;  // by BlockCause::node
  std::unordered_map<const void*, LoopProfile> loops;            // by Loop
  bool guessed = false;                                          // something depends on a written cell
  bool cut_short = false;  // some recursion was too long to follow to its end

  // Nothing if it was never reached.
  [[nodiscard]] std::optional<double> chance_of(const void* condition) const;
};

// Of every loop and `if`, and of those `?:`, `&&` and `||` whose conditions are among the `branches`.
Profile profile_of(const Kernel& kernel, const std::unordered_set<const void*>& branches);

}  // namespace nestsmith::cost
