// The interpreter on numbers.

#include <nestsmith/ir/evaluate.h>
#include <nestsmith/ir/run/machine.h>

namespace nestsmith {
namespace {

struct NumberDomain {
  using Value = Scalar;
  static constexpr bool runs_both_arms = false;

  static Scalar known(Type /*type*/, Scalar value) { return value; }
  static int64_t index(Scalar value) { return value.as<int64_t>(); }
  static int cell_bytes(Type type) { return bytes_of(type); }

  static Scalar apply(Op op, Type type, Scalar a, Scalar b, Scalar c) {
    return detail::evaluate_inline(op, type, a, b, c);
  }

  static Scalar update(Op op, Type cell, Scalar a, Scalar b) { return apply(op, loaded(cell), a, b, b); }

  static Scalar convert(Scalar value, Type from, Type to) {
    return from == Type::I32 && to == Type::I64 ? value : nestsmith::convert(value, from, to);
  }

  template <Type type>
  static Scalar load(const void* cells, int64_t cell) {
    return load_cell<type>(cells, cell);
  }

  template <Type type>
  static void store(void* cells, int64_t cell, Scalar value) {
    store_cell<type>(cells, cell, value);
  }
};

}  // namespace

std::optional<Fault> interpret(const Kernel& kernel, Pointers arguments, const InterpretOptions& options) {
  if (arguments.size() != kernel->arguments.size()) throw std::logic_error("wrong number of arguments");
  const bytecode::Program program = bytecode::translate(kernel);
  return bytecode::Machine<NumberDomain>(program, arguments, options).run();
}

}  // namespace nestsmith
