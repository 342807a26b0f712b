#pragma once
// Results as JSON in which every value reads back exactly.

#include <nestsmith/ir/run/tensor.h>

namespace nestsmith {

// A number, or "nan", "inf" or "-inf" with the quotes. An f32 is written as the double that equals it.
std::string to_json(Type type, Scalar value);

// A flat row-major array.
std::string to_json(const Tensor& tensor);

// An object with each `out` and `inout` argument, in order: {"Y": [1.5, 2.0]}.
std::string outputs_json(const Kernel& kernel, const Arguments& arguments);

// The same with every argument, as read_inputs() takes it.
std::string arguments_json(const Kernel& kernel, const Arguments& arguments);

}  // namespace nestsmith
