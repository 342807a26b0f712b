// Benchmarks, datasets, and the states of episodes.

#include <nestsmith/env/datasets.h>
#include <nestsmith/env/state.h>

#include "bindings.h"

namespace nestsmith::python {
namespace {

void bind_datasets(nb::module_& module) {
  nb::class_<Dataset>(module, "Dataset")
      .def_ro("name", &Dataset::name)
      .def_ro("description", &Dataset::description)
      .def_ro("license", &Dataset::license)
      .def_ro("version", &Dataset::version)
      .def_ro("validatable", &Dataset::validatable)
      .def_prop_ro("size", &Dataset::size)
      .def("benchmark_uri", &Dataset::benchmark_uri)
      .def("benchmark", &Dataset::benchmark, WithoutGil())
      .def("random_benchmark", &Dataset::random_benchmark, WithoutGil());
  module.def("datasets", [] { return std::vector(datasets().begin(), datasets().end()); });
  module.def("dataset_named", dataset_named, nb::rv_policy::copy);
  module.def("dataset_of_files",
             [](const std::vector<std::string>& paths) { return dataset_of_files(paths); });
}

void bind_states(nb::module_& module) {
  nb::class_<EnvState>(module, "State")
      .def(nb::init<std::string, std::optional<double>, double, std::string>(), "benchmark"_a,
           "reward"_a.none(), "walltime"_a, "commandline"_a)
      .def_ro("benchmark", &EnvState::benchmark)
      .def_ro("reward", &EnvState::reward)
      .def_ro("walltime", &EnvState::walltime)
      .def_ro("commandline", &EnvState::commandline)
      .def("csv_row", state_csv_row)
      .def("__eq__", &EnvState::operator==, nb::is_operator());
  module.attr("STATE_CSV_HEADER") = state_csv_header;
  module.def("read_states", [](std::string name, std::string text) {
    return read_states({std::move(name), std::move(text)});
  });
}

}  // namespace

void bind_benchmarks(nb::module_& module) {
  nb::class_<Benchmark>(module, "Benchmark")
      .def(nb::init<std::string, Kernel>())
      .def_prop_ro("uri", &Benchmark::uri)
      .def_prop_ro("kernel", &Benchmark::kernel, nb::rv_policy::copy);
  module.def("find_benchmark", find_benchmark, WithoutGil());
  bind_datasets(module);
  bind_states(module);
}

}  // namespace nestsmith::python
