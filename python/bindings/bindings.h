#pragma once
// What the parts of the module `nestsmith._core` share. Its types are declared in _core.pyi.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <nestsmith/ir/run/tensor.h>

#include "gil.h"

namespace nestsmith::python {

namespace nb = nanobind;
using namespace nb::literals;

// Raises the class of that name in nestsmith.errors, with the message and then the other arguments.
[[noreturn]] void raise_error(const char* class_name, std::string_view message, const nb::tuple& others = {});

// For text that may quote a file or a program, and so may not be UTF-8.
nb::object decoded(std::string_view text);

nb::dict dict_of(std::span<const Size> sizes);

// A new NumPy array with a copy of the cells; or zeros, if `cells` is null. Type::Bool is one byte.
nb::object new_array(Type type, std::span<const int64_t> shape, const void* cells);
// NumPy's name for the type.
const char* dtype_name(Type type);
// By our name or by NumPy's. This and the next throw Error if there is none.
Type type_called(std::string_view name);
Op op_spelled(std::string_view text, size_t arity);
// By name.
nb::dict dict_of(const Kernel& kernel, const Arguments& arguments);

// A Python or NumPy number as a value of that type. Raises TypeError if that would drop a fraction, and
// throws Error if it is out of range. `what` names it in those messages.
Scalar scalar_of(nb::handle number, Type type, std::string_view what);

void bind_kernels(nb::module_& module);
void bind_builder(nb::module_& module);
void bind_tree(nb::module_& module);
void bind_compiled_kernel(nb::module_& module);
void bind_fuzzing(nb::module_& module);
void bind_tuning(nb::module_& module);
void bind_spaces(nb::module_& module);
void bind_benchmarks(nb::module_& module);
void bind_environment(nb::module_& module);
void bind_tasks(nb::module_& module);

}  // namespace nestsmith::python
