#pragma once
// What a kernel asks of a machine, and the most that this machine gives.

#include <nestsmith/ir/kernel.h>

namespace nestsmith::tuning {

struct KernelDemand {
  Type type = Type::I32;  // F32 or F64 if there is arithmetic on floats, in which case only that is counted
  double operations = 0;  // on data, so not in subscripts; an fma is two, and any other function is one
  double bytes = 0;       // each argument is read or written once, and an `inout` both
  double footprint = 0;   // the bytes of the arguments
};

// From a sample of the iterations, where loops and branches vary.
KernelDemand kernel_demand(const Kernel& kernel);

struct Roofs {
  double operations = 0;  // a second, as are the others
  double near_bytes = 0;  // over as much memory as the kernel's arguments take
  double far_bytes = 0;   // over more than caches hold
};

// Times small native kernels, for about a second.
Roofs measure_roofs(const KernelDemand& demand, int threads);

}  // namespace nestsmith::tuning
