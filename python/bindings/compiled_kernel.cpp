// What nestsmith.compile gives: a kernel that is called on arrays, and compiled for the sizes that they
// imply.

#include <nestsmith/backends/backend.h>
#include <nestsmith/ir/text/print.h>

#include <algorithm>
#include <deque>

#include "operand.h"
#include "sizes.h"

namespace nestsmith::python {
namespace {

// The code for one set of sizes.
struct Specialization {
  Kernel kernel;
  std::vector<std::vector<int64_t>> shapes;
  PreparedKernel run;
};

// One call's arguments, in the kernel's order, and the sizes that it names.
class CallArguments {
 public:
  CallArguments(const Kernel& kernel, const nb::args& positional, const nb::kwargs& named)
      : kernel_(kernel), operands_(kernel->arguments.size()) {
    if (positional.size() > operands_.size())
      refuse(fmt::format("takes {} arguments, not {}", operands_.size(), positional.size()));
    for (size_t i = 0; i < positional.size(); ++i) operands_[i].bind(declared(i), positional[i]);
    for (const auto [name, value] : named) bind_by_name(nb::cast<std::string_view>(name), value);
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (!operands_[i].is_bound() && declared(i).role != Role::Out)
        refuse(fmt::format("needs the argument {}", declared(i).name));
    }
    check_overlaps();
  }

  [[nodiscard]] bool fits(const Specialization& code) const {
    const auto agrees = [&](const Size& size) { return *code.kernel->size(size.name) == size; };
    return std::ranges::all_of(sizes_, agrees) && !first_misfit(code.shapes);
  }

  [[nodiscard]] std::vector<Size> implied() const {
    std::vector<Extent> extents;
    for (size_t i = 0; i < operands_.size(); ++i) {
      for (size_t d = 0; d < operands_[i].shape().size(); ++d)
        extents.push_back({&declared(i).dims[d], operands_[i].shape()[d]});
    }
    return implied_sizes(kernel_, sizes_, extents);
  }

  void check_shapes(const Specialization& code) const {
    const std::optional<size_t> i = first_misfit(code.shapes);
    if (!i) return;
    std::string sizes;
    for (const Size& size : code.kernel->sizes)
      sizes += fmt::format("{} {} = {}", sizes.empty() ? " at" : ",", size.name, size.value);
    throw Error(fmt::format("{} has the shape [{}], but the kernel declares [{}], which is [{}]{}",
                            declared(*i).name, fmt::join(operands_[*i].shape(), ", "),
                            fmt::join(declared(*i).dims, ", "), fmt::join(code.shapes[*i], ", "), sizes));
  }

  // An `out` that was left out starts as zeros.
  std::vector<void*> pointers(const Specialization& code) {
    std::vector<void*> result;
    result.reserve(operands_.size());
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (!operands_[i].is_bound())
        operands_[i].bind(declared(i), new_array(declared(i).type, code.shapes[i], nullptr));
      result.push_back(operands_[i].data());
    }
    return result;
  }

  [[nodiscard]] nb::object outputs() const {
    nb::list written;
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (declared(i).role != Role::In) written.append(operands_[i].object());
    }
    if (written.size() == 1) return written[0];
    return nb::tuple(written);
  }

 private:
  [[nodiscard]] const Buffer& declared(size_t i) const { return kernel_->arguments[i]; }

  [[noreturn]] void refuse(std::string_view why) const {
    throw nb::type_error(fmt::format("{} {}", kernel_->name, why).c_str());
  }

  void bind_by_name(std::string_view name, nb::handle value) {
    std::vector<std::string_view> known;
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (known.emplace_back(declared(i).name.text()) != name) continue;
      if (operands_[i].is_bound()) refuse(fmt::format("is given {} twice", name));
      return operands_[i].bind(declared(i), value);
    }
    for (const Size& size : kernel_->sizes) {
      if (known.emplace_back(size.name.text()) == name)
        return sizes_.push_back({size.name, scalar_of(value, Type::I64, name).as<int64_t>()});
    }
    refuse(fmt::format("has no argument or size '{}'{}", name, suggestion(name, known)));
  }

  void check_overlaps() const {
    for (size_t i = 0; i < operands_.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        if ((declared(i).role != Role::In || declared(j).role != Role::In) &&
            operands_[i].overlaps(operands_[j])) {
          throw Error(fmt::format("{} and {} overlap in memory, which only two `in` arguments may",
                                  declared(j).name, declared(i).name));
        }
      }
    }
  }

  [[nodiscard]] std::optional<size_t> first_misfit(std::span<const std::vector<int64_t>> shapes) const {
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (operands_[i].is_bound() && !std::ranges::equal(operands_[i].shape(), shapes[i])) return i;
    }
    return std::nullopt;
  }

  const Kernel& kernel_;
  std::vector<Operand> operands_;
  std::vector<Size> sizes_;
};

// The GIL guards its members.
class CompiledKernel {
 public:
  CompiledKernel(const Kernel& kernel, std::string_view backend, int threads)
      : backend_(backend_named(backend)), options_{.threads = threads}, own_(compiled(shaped(kernel))) {}

  nb::object call(const nb::args& positional, const nb::kwargs& named) {
    CallArguments arguments(kernel(), positional, named);
    const Code code = arguments.fits(*own_) ? own_ : code_for(arguments);
    const std::vector<void*> pointers = arguments.pointers(*code);
    if (const auto fault = without_gil([&] { return code->run(pointers); }))
      raise_error("Fault", fault->message);
    return arguments.outputs();
  }

  [[nodiscard]] const Kernel& kernel() const { return own_->kernel; }
  [[nodiscard]] std::string_view backend() const { return name_of(backend_); }
  [[nodiscard]] int threads() const { return options_.threads; }

 private:
  using Code = std::shared_ptr<const Specialization>;
  static constexpr size_t most_kept = 32;

  static Specialization shaped(const Kernel& kernel) {
    Specialization code{kernel};
    for (const Buffer& argument : kernel->arguments) code.shapes.push_back(shape_of(kernel, argument));
    return code;
  }

  [[nodiscard]] Code compiled(Specialization code) const {
    code.run = without_gil([&] { return prepare(code.kernel, backend_, options_); });
    return std::make_shared<const Specialization>(std::move(code));
  }

  Code code_for(const CallArguments& arguments) {
    const std::vector<Size> sizes = arguments.implied();
    for (const Code& code : others_) {
      if (code->kernel->sizes == sizes && arguments.fits(*code)) return code;
    }
    Specialization wanted = shaped(kernel().with_sizes(sizes));
    arguments.check_shapes(wanted);
    Code code = compiled(std::move(wanted));
    others_.push_front(code);
    if (others_.size() > most_kept) others_.pop_back();
    return code;
  }

  Backend backend_;
  RunOptions options_;
  Code own_;                 // at the kernel's own sizes
  std::deque<Code> others_;  // the latest first
};

}  // namespace

void bind_compiled_kernel(nb::module_& module) {
  nb::class_<CompiledKernel>(module, "CompiledKernel", "A kernel that is called on NumPy arrays.")
      .def(nb::init<const Kernel&, std::string_view, int>())
      .def("__call__", &CompiledKernel::call)
      .def_prop_ro("kernel", &CompiledKernel::kernel, nb::rv_policy::copy)
      .def_prop_ro("backend", &CompiledKernel::backend)
      .def_prop_ro("threads", &CompiledKernel::threads)
      .def("__reduce__", [](const CompiledKernel& code) {
        return nb::make_tuple(nb::type<CompiledKernel>(),
                              nb::make_tuple(code.kernel(), code.backend(), code.threads()));
      });
}

}  // namespace nestsmith::python
