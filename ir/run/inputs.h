#pragma once
// Values that the user gives for a kernel's arguments.

#include <nestsmith/ir/run/tensor.h>

namespace nestsmith {

// Replaces the arguments that the sources name, and leaves the others. A source is one of
//   FILE.json, "-" or "{...}"   an object whose values are numbers, flat or nested arrays, or .npy paths
//   NAME=FILE.npy
//   NAME.npy                    a file named after its argument
// Throws Error, which names the source, the argument and the cause.
void read_inputs(const Kernel& kernel, std::span<const std::string> sources, Arguments& arguments);

}  // namespace nestsmith
