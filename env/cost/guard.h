#pragma once
// Keeps a kernel within the limits. Work is counted, never timed, so verdicts repeat.

#include <nestsmith/env/cost/error.h>
#include <nestsmith/env/cost/limits.h>
#include <nestsmith/ir/run/tensor.h>

namespace nestsmith::cost {

// Each throws TooLarge.
void check_nodes(const Kernel& kernel);
void check_bytes(int64_t bytes, std::string_view what, const RunLimits& limits);
// Of the nodes, the arguments and the temporaries. Gives the bytes of the last two together.
int64_t check_size(const Kernel& kernel, const RunLimits& limits);

// Does a run on these inputs end within that much work? If the loops' bounds do not show it, a copy of the
// kernel that counts its work runs on copies of them. Throws Fault if that run does.
bool ends_within(int64_t work, const Kernel& kernel, const Arguments& inputs, const RunLimits& limits);

// Throws TooSlow unless it does so within the limit. Gives a bound on the work of a run.
double check_work(const Kernel& kernel, const Arguments& inputs, const RunLimits& limits);

// Throws TooSlow, without a run, if the model is sure that one would be far past the limit.
void refuse_if_plainly_slow(const Kernel& kernel, const RunLimits& limits);

[[noreturn]] void throw_fault(const Fault& fault);

// Compiles. What the back end refuses is TooLarge.
template <class Build>
auto compiling(const Kernel& kernel, const Build& build) {
  check_nodes(kernel);
  try {
    return build();
  } catch (const Error& error) {
    throw CostError(CostError::Kind::TooLarge, error.what(), error.where);
  }
}

}  // namespace nestsmith::cost
