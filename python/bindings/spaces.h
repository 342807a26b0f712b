#pragma once

#include <nestsmith/env/observe/value.h>

#include "bindings.h"

namespace nestsmith::python {

// JSON stays text.
nb::object to_python(const Value& value);

// From Python's or NumPy's integers. The range is for the action space to check.
inline int action_of(nb::handle number) { return scalar_of(number, Type::I32, "an action").as<int>(); }
std::vector<int> actions_of(nb::handle numbers);

}  // namespace nestsmith::python
