// Kernels: reading, printing and transforming them.

#include <nestsmith/backends/c/emit.h>
#include <nestsmith/backends/halide/emit.h>
#include <nestsmith/backends/mlir/emit.h>
#include <nestsmith/backends/native/native.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/import/c_file.h>
#include <nestsmith/import/drop_in.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>

#include "bindings.h"

namespace nestsmith::python {
namespace {

std::vector<Size> named_sizes(const nb::dict& values) {
  std::vector<Size> sizes;
  for (const auto [key, value] : values) {
    const auto name = nb::cast<std::string_view>(key);
    sizes.push_back({Name(name), scalar_of(value, Type::I64, name).as<int64_t>()});
  }
  return sizes;
}

Kernel with_named_sizes(const Kernel& kernel, const nb::kwargs& values) {
  return kernel.with_sizes(named_sizes(values));
}

using Texts = std::vector<std::string>;

History history_of(const Kernel& kernel, const Source& script) {
  const ScriptResult result = without_gil([&] { return run_script(kernel, script); });
  if (const std::optional<Refusal>& refusal = result.refusal) {
    raise_error("Refused", result.message,
                nb::make_tuple(name_of(refusal->kind), refusal->reason, refusal->hint));
  }
  return result.history;
}

Kernel after_script(const Kernel& kernel, const Source& script) {
  return history_of(kernel, script).kernel();
}

nb::tuple imported(const std::string& path, const std::string& function, uint32_t loop, const Texts& include,
                   const Texts& defines, const Texts& extents, const Texts& fixed, const nb::dict& sizes) {
  const ImportOptions options{function, loop, include, defines, extents, fixed, named_sizes(sizes)};
  const ImportedKernel result = without_gil([&] { return import_c(path, options); });
  const Kernel kernel = result.kernel.with_sizes(options.sizes);
  const auto drop_in = [kernel, file = result.source, site = result.call_site](const std::string& steps,
                                                                               bool relaxed) {
    return emit_drop_in(file, site, history_of(relaxed ? kernel.relaxed() : kernel, {"<script>", steps}));
  };
  return nb::make_tuple(kernel, result.notes, result.initial_values, nb::cpp_function(drop_in));
}

std::string emitted(const Kernel& kernel, std::string_view form) {
  if (form == "nest") return to_string(kernel);
  if (form == "c") return emit_c(kernel);
  if (form == "h") return emit_c_header(kernel);
  if (form == "mlir") return emit_mlir(kernel);
  if (form == "halide") return emit_halide(kernel);
  if (form == "asm") return NativeKernel(kernel).assembly();
  throw Error(fmt::format("there is no form '{}', only nest, c, asm, mlir, halide and h", form));
}

nb::list describe_arguments(const Kernel& kernel) {
  const nb::object argument = nb::module_::import_("nestsmith.kernel").attr("Argument");
  nb::list result;
  for (const Buffer& buffer : kernel->arguments) {
    result.append(argument(buffer.name.text(), role_names[static_cast<size_t>(buffer.role)],
                           dtype_name(buffer.type), nb::tuple(nb::cast(shape_of(kernel, buffer)))));
  }
  return result;
}

std::string kernel_repr(const Kernel& kernel) {
  std::vector<std::string> sizes;
  for (const Size& size : kernel->sizes) sizes.push_back(fmt::format("{}={}", size.name, size.value));
  return fmt::format("<Kernel {}({})>", kernel->name, fmt::join(sizes, ", "));
}

void bind_kernel_class(nb::module_& module) {
  const auto text = [](const Kernel& kernel) { return to_string(kernel); };
  nb::class_<Kernel>(module, "Kernel", "A loop nest. It is immutable: each change gives a new one.")
      .def_prop_ro("name", [](const Kernel& kernel) { return kernel->name.text(); })
      .def_prop_ro("sizes", [](const Kernel& kernel) { return dict_of(kernel->sizes); })
      .def_prop_ro("arguments", describe_arguments)
      .def_prop_ro("is_relaxed", [](const Kernel& kernel) { return kernel->relaxed; })
      .def("with_sizes", with_named_sizes)
      .def("relaxed", &Kernel::relaxed)
      .def(
          "transform",
          [](const Kernel& kernel, std::string script) {
            return after_script(kernel, {"<script>", std::move(script)});
          },
          "script"_a)
      .def("emit", emitted, "form"_a, WithoutGil())
      .def(
          "seeded_arguments",
          [](const Kernel& kernel, uint64_t seed) { return dict_of(kernel, seeded_arguments(kernel, seed)); },
          "seed"_a = 1)
      .def("__str__", text)
      .def("__repr__", kernel_repr)
      .def("__eq__", &Kernel::operator==, nb::is_operator())
      .def("__hash__", &Kernel::hash)
      .def("__getstate__", text)
      .def("__setstate__",
           [](Kernel& kernel, std::string_view state) { new (&kernel) Kernel(parse_kernel(state)); });
}

nb::list builtin_kernel_rows() {
  nb::list rows;
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    rows.append(nb::make_tuple(builtin.name, builtin.summary(), dict_of(builtin.kernel()->sizes),
                               dict_of(builtin.real_sizes())));
  }
  return rows;
}

nb::list step_rows() {
  nb::list rows;
  for (const StepKind& kind : StepList::builtin().kinds())
    rows.append(nb::make_tuple(kind.info.name, kind.info.summary, kind.usage()));
  return rows;
}

nb::list feature_rows() {
  nb::list rows;
  for (const FeatureInfo& feature : all_features())
    rows.append(nb::make_tuple(feature.name, feature.summary));
  return rows;
}

}  // namespace

void bind_kernels(nb::module_& module) {
  bind_kernel_class(module);
  module.def(
      "parse", [](std::string text) { return parse_kernel(Source{"<string>", std::move(text)}); },
      WithoutGil());
  module.def(
      "load", [](const std::string& name) { return parse_kernel(read_kernel_source(name)); }, WithoutGil());
  module.def("is_c_file", is_c_file);
  module.def("import_c", imported);
  module.def("transform_by_file", [](const Kernel& kernel, const std::string& path) {
    return after_script(kernel, Source::read(path));
  });
  module.def(
      "generate",
      [](uint64_t seed, const std::string& features) {
        return generate_kernel(seed, parse_features(features));
      },
      WithoutGil());
  module.def(
      "random_steps",
      [](const Kernel& kernel, uint64_t seed, int most) { return randomize(kernel, seed, most).script(); },
      WithoutGil());
  module.attr("DEFAULT_MAX_STEPS") = default_max_steps;
  module.def("builtin_kernels", builtin_kernel_rows);
  module.def("steps", step_rows);
  module.def("features", feature_rows);
}

}  // namespace nestsmith::python
