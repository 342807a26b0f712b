#pragma once
// What every way of running a kernel shares.

#include <nestsmith/ir/error.h>

namespace nestsmith {

// One pointer for each of the kernel's arguments, in order, to its row-major cells.
using Pointers = std::span<void* const>;

// A kernel's own mistake, which stops a run.
struct Fault {
  enum class Kind : uint8_t { OutOfBounds, Unwritten, Overflow, Race, CallDepth, Budget };

  Kind kind;
  std::string message;
  Location where;
};

}  // namespace nestsmith
