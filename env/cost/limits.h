#pragma once
// What a state may ask of the process that measures it.

#include <nestsmith/backends/backend.h>

namespace nestsmith {

struct RunLimits {
  // Of one run, in operations as WorkPrices counts them. At most 2^36.
  int64_t work = int64_t{1} << 34U;
  // For the arguments together, and as many again for the temporaries.
  int64_t bytes = int64_t{256} << 20U;
  // Native or C.
  Backend backend = supported_isas().empty() ? Backend::C : Backend::Native;
};

// Statements and expression nodes, past which a state takes too long to compile.
constexpr int64_t most_compiled_nodes = 100000;

}  // namespace nestsmith
