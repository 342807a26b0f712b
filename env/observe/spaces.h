#pragma once
// The observation spaces, under CompilerGym's names. docs/observations.md describes each.

#include <nestsmith/backends/c/toolchain.h>
#include <nestsmith/env/observe/value.h>
#include <nestsmith/ir/kernel.h>

#include <functional>

namespace nestsmith {

class Benchmark;

// The state of an episode, as far as an observation may look at it.
struct Observed {
  const Kernel& kernel;
  const Benchmark& benchmark;
  int runtime_observation_count;
  bool cached;  // may measurements come from the benchmark's cache?
  ScratchFolder& scratch;
};

struct ObservationSpace {
  std::string id;
  Shape space;
  bool deterministic = true;
  bool platform_dependent = false;
  Value default_value;  // what an episode that ended in an error reports
  // Throws CostError if the kernel cannot be costed, and Error if a tool is missing.
  std::function<Value(const Observed&)> observe;
};

std::span<const ObservationSpace> observation_spaces();

// The IrSha1 observation: 40 hex digits, of the printed kernel.
std::string ir_sha1(const Kernel& kernel);

}  // namespace nestsmith
