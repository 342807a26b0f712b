#pragma once
// check(), as an assertion wants it.

#include <nestsmith/fuzz/check.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith {

constexpr int asserted_other_sizes = 3;

// Nothing if they are equivalent. Else the sizes, the first wrong cell with both values, and the inputs; or
// why they cannot be compared.
std::optional<std::string> explain_difference(const Kernel& actual, const Kernel& expected,
                                              const CheckOptions& options = {
                                                  .other_sizes = asserted_other_sizes});

// The first kernel, and the script.
std::ostream& operator<<(std::ostream& out, const History& history);

}  // namespace nestsmith
