#pragma once
// The modelled cost. It uses no arithmetic but IEEE's basic operations, so it is the same on every machine.

#include <nestsmith/backends/native/compile.h>
#include <nestsmith/env/cost/model/flow.h>
#include <nestsmith/env/cost/model/processor.h>

namespace nestsmith::cost {

struct Estimate {
  double cycles = 0;
  bool guessed = false;  // it rests on values that the kernel computes, so it may be far out
};

// Throws TooLarge.
Estimate estimate(const Kernel& kernel);

double cycles_of(const native::AllocatedProgram& code, const Flow& flow, const Processor& processor);

}  // namespace nestsmith::cost
