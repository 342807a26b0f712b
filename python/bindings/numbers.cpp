// Numbers and arrays, to and from Python.

#include <fmt/core.h>

#include <cstring>

#include "bindings.h"

namespace nestsmith::python {
namespace {

// What NumPy is asked for at every step of an environment. Never destroyed, as the interpreter may go first.
struct NumPy {
  nb::object empty;
  std::array<nb::object, type_names.size()> dtypes;
};

const NumPy& numpy() {
  // Not a guarded static: the import may release the GIL, and a thread that waits for the guard would hold
  // it.
  static const NumPy* loaded = nullptr;
  if (loaded == nullptr) {
    const nb::module_ module = nb::module_::import_("numpy");
    NumPy found{module.attr("empty")};
    for (size_t type = 0; type < type_names.size(); ++type)
      found.dtypes[type] = module.attr("dtype")(dtype_name(static_cast<Type>(type)));
    loaded = new NumPy(std::move(found));
  }
  return *loaded;
}

[[noreturn]] void refuse_number(nb::handle number, Type type, std::string_view what) {
  PyErr_Clear();
  const std::string message =
      fmt::format("{} must be {}, not {}", what, name_of(type), nb::repr(number).c_str());
  throw nb::type_error(message.c_str());
}

Scalar integer_scalar(nb::handle number, Type type, std::string_view what) {
  const nb::object integer = nb::steal(PyNumber_Index(number.ptr()));
  if (!integer.is_valid()) refuse_number(number, type, what);
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  const int64_t count = type == Type::I64 ? 0 : int64_t{1} << (8 * bytes_of(type));
  const int64_t least = type == Type::U8 || type == Type::U16 ? 0 : -count / 2;
  if (overflow != 0 || (count != 0 && (value < least || value >= least + count)))
    throw Error(
        fmt::format("{} is {}, which is out of range for {}", what, nb::str(integer).c_str(), name_of(type)));
  return Scalar::of(value);
}

}  // namespace

const char* dtype_name(Type type) {
  constexpr std::array names = {"bool",  "int8",  "uint8",   "int16",  "uint16",
                                "int32", "int64", "float32", "float64"};
  static_assert(names.size() == type_names.size());
  return names[static_cast<size_t>(type)];
}

nb::object new_array(Type type, std::span<const int64_t> shape, const void* cells) {
  nb::list extents;
  for (const int64_t extent : shape) extents.append(extent);
  const nb::object& dtype = numpy().dtypes[static_cast<size_t>(type)];
  // Not numpy.zeros, which releases the GIL without the care of ReleasedGil.
  nb::object array = numpy().empty(extents, dtype);
  Py_buffer view;
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_WRITABLE) != 0) throw nb::python_error();
  if (cells != nullptr) {
    std::memcpy(view.buf, cells, view.len);
  } else {
    std::memset(view.buf, 0, view.len);
  }
  PyBuffer_Release(&view);
  return array;
}

nb::dict dict_of(std::span<const Size> sizes) {
  nb::dict result;
  for (const Size& size : sizes) result[nb::cast(size.name.text())] = size.value;
  return result;
}

nb::dict dict_of(const Kernel& kernel, const Arguments& arguments) {
  nb::dict result;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Tensor& tensor = arguments[i];
    result[nb::cast(kernel->arguments[i].name.text())] =
        new_array(tensor.type(), tensor.shape(), tensor.data());
  }
  return result;
}

Scalar scalar_of(nb::handle number, Type type, std::string_view what) {
  if (is_integer(type)) return integer_scalar(number, type, what);
  if (type == Type::Bool) {
    if (!nb::isinstance<nb::bool_>(number)) refuse_number(number, type, what);
    return Scalar::of(nb::cast<bool>(number));
  }
  const double value = PyFloat_AsDouble(number.ptr());
  if (PyErr_Occurred() != nullptr) refuse_number(number, type, what);
  return type == Type::F32 ? Scalar::of(static_cast<float>(value)) : Scalar::of(value);
}

}  // namespace nestsmith::python
