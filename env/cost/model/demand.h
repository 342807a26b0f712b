#pragma once
// What an instruction asks of the processor.

#include <nestsmith/backends/native/regalloc/allocation.h>
#include <nestsmith/env/cost/model/processor.h>

namespace nestsmith::cost {

enum class Unit : uint8_t {
  FrontEnd,
  Integer,
  Multiplier,
  Load,
  Store,
  FloatAdd,
  FloatMultiply,
  Shuffle,
  Vector,
  Branch,
  Divider
};

struct Demand {
  std::array<double, static_cast<size_t>(Unit::Divider) + 1> cycles{};
  double operations = 0;

  double& operator[](Unit unit) { return cycles[static_cast<size_t>(unit)]; }
};

// Adds that many runs of the step to the demand. Gives its latency, without that of any load.
double add_demand(const native::MachineFunction& function, const native::AllocatedInst& step, double runs,
                  const Processor& processor, Demand& demand);

}  // namespace nestsmith::cost
