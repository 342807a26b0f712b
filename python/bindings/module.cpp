// The module's entry point, and C++ exceptions as those of nestsmith.errors.

#include <nestsmith/backends/python/find.h>
#include <nestsmith/env/environment.h>

#include <system_error>

#include "bindings.h"

namespace nestsmith::python {
namespace {

void set_error(const char* class_name, std::string_view message, const nb::tuple& others = {}) {
  const nb::object type = nb::module_::import_("nestsmith.errors").attr(class_name);
  PyErr_SetObject(type.ptr(), type(decoded(message), *others).ptr());
}

void translate(const std::exception_ptr& exception, void*) {
  try {
    std::rethrow_exception(exception);
  } catch (const NoEpisode& error) {
    set_error("SessionNotFound", error.what());
  } catch (const UnknownSpace& error) {
    set_error("NotFound", error.what());
  } catch (const CostError& error) {
    set_error("ServiceError", error.what());
  } catch (const Error& error) {
    set_error("Error", error.what());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), error.what()).ptr());
  }
}

}  // namespace

nb::object decoded(std::string_view text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

void raise_error(const char* class_name, std::string_view message, const nb::tuple& others) {
  set_error(class_name, message, others);
  throw nb::python_error();
}

}  // namespace nestsmith::python

NB_MODULE(_core, module) {
  using namespace nestsmith::python;
  // Objects that a program's globals hold until it exits are no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  Py_AtExit(await_threads_without_gil);
  module.attr("__version__") = NESTSMITH_VERSION;
  nestsmith::set_own_python(nb::str(nb::module_::import_("sys").attr("executable")).c_str());
  bind_kernels(module);
  bind_builder(module);
  bind_tree(module);
  bind_compiled_kernel(module);
  bind_fuzzing(module);
  bind_tuning(module);
  bind_spaces(module);
  bind_benchmarks(module);
  bind_environment(module);
  bind_tasks(module);
}
