#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/ir/verify.h>

namespace nestsmith {
namespace {

template <class Item>
const Item* find_named(const std::vector<Item>& items, Name name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

uint64_t kernel_hash(const KernelData& kernel) {
  uint64_t hash = kernel.name.hash();
  const auto absorb = [&](auto... values) {
    ((hash = hash_combine(hash, static_cast<uint64_t>(values))), ...);
  };
  absorb(kernel.relaxed, kernel.without.to_ulong());
  for (const Size& size : kernel.sizes) absorb(size.name.hash(), size.value);
  for (const Expr& assumption : kernel.assumptions) absorb(assumption->hash);
  for (const Buffer& argument : kernel.arguments) {
    absorb(argument.name.hash(), argument.type, argument.role);
    for (const Expr& dim : argument.dims) absorb(dim->hash);
  }
  for (const Function& function : kernel.functions) {
    absorb(function.name.hash(), function.body->hash, function.movable, function.iterative);
    for (const Parameter& parameter : function.parameters) absorb(parameter.name.hash(), parameter.type);
  }
  for (const Stmt& stmt : kernel.body) absorb(stmt->hash);
  return hash;
}

Scalar scalar_at_sizes(const KernelData& kernel, const Expr& expr) {
  if (const auto* literal = expr.as<Const>()) return literal->value;
  if (const auto* var = expr.as<Var>(); var != nullptr && kernel.size(var->name) != nullptr) {
    return Scalar::of(kernel.size(var->name)->value);
  }
  const auto wide = [&](const Expr& operand) -> __int128_t { return value_at_sizes(kernel, operand); };
  const auto fitted = [&](__int128_t value) {
    if (value != static_cast<int64_t>(value))
      throw Error(fmt::format("{} overflows i64 at these sizes", expr));
    return Scalar::of(static_cast<int64_t>(value));
  };
  if (const auto* sum = expr.as<Linear>()) {
    __int128_t total = sum->constant;
    for (const Term& term : sum->terms) total += fitted(term.factor * wide(term.atom)).as<int64_t>();
    return fitted(total);
  }
  const auto* apply = expr.as<Apply>();
  if (apply == nullptr) throw Error(fmt::format("{} depends on more than the sizes", expr));
  const Exprs& args = apply->args;
  if (expr.type() == Type::I64) {
    if (apply->op == Op::Add) return fitted(wide(args[0]) + wide(args[1]));
    if (apply->op == Op::Sub) return fitted(wide(args[0]) - wide(args[1]));
    if (apply->op == Op::Mul) return fitted(wide(args[0]) * wide(args[1]));
  }
  std::array<Scalar, 3> values{};
  for (size_t i = 0; i < args.size(); ++i) values[i] = scalar_at_sizes(kernel, args[i]);
  if (apply->op == Op::Cast) return convert(values[0], args[0].type(), expr.type());
  return evaluate(apply->op, args.back().type(), values[0], values[1], values[2]);
}

}  // namespace

const Size* KernelData::size(Name wanted) const { return find_named(sizes, wanted); }
const Buffer* KernelData::argument(Name wanted) const { return find_named(arguments, wanted); }
const Function* KernelData::function(Name wanted) const { return find_named(functions, wanted); }

Kernel::Kernel(KernelData data) {
  const uint64_t hash = kernel_hash(data);
  node_ = std::make_shared<Node>(Node{std::move(data), hash});
}

bool Kernel::operator==(const Kernel& other) const {
  return node_ == other.node_ || (hash() == other.hash() && **this == *other);
}

Kernel Kernel::with_body(Block body) const {
  const KernelData& old = **this;
  return Kernel({old.name, old.sizes, old.assumptions, old.arguments, old.functions, old.relaxed, old.without,
                 std::move(body)});
}

Kernel Kernel::with_sizes(std::span<const Size> sizes) const {
  KernelData data = **this;
  for (const Size& size : sizes) {
    const auto found = std::ranges::find(data.sizes, size.name, &Size::name);
    if (found == data.sizes.end()) {
      std::vector<std::string_view> known;
      for (const Size& other : data.sizes) known.push_back(other.name.text());
      throw Error(fmt::format("kernel {} has no size '{}'{}", data.name, size.name,
                              suggestion(size.name.text(), known)));
    }
    *found = size;
  }
  verify_sizes(data);
  return Kernel(std::move(data));
}

Kernel Kernel::relaxed() const {
  KernelData data = **this;
  data.relaxed = true;
  return Kernel(std::move(data));
}

int64_t value_at_sizes(const KernelData& kernel, const Expr& expr) {
  return scalar_at_sizes(kernel, expr).as<int64_t>();
}

const Expr* broken_assumption(const KernelData& kernel) {
  for (const Expr& assumption : kernel.assumptions) {
    if (value_at_sizes(kernel, assumption) == 0) return &assumption;
  }
  return nullptr;
}

std::vector<int64_t> shape_of(const Kernel& kernel, const Buffer& buffer) {
  std::vector<int64_t> shape;
  shape.reserve(buffer.dims.size());
  __int128_t bytes = bytes_of(buffer.type);
  for (const Expr& dim : buffer.dims) {
    shape.push_back(std::max<int64_t>(value_at_sizes(*kernel, dim), 0));
    // An empty dimension does not excuse the others, whose strides must still fit.
    bytes *= std::max<int64_t>(shape.back(), 1);
    if (bytes > limits::buffer_bytes) {
      throw Error(fmt::format("{} is larger than the limit of {} GiB on buffer bytes",
                              cell_text(buffer.name, buffer.dims), limits::buffer_bytes >> 30));
    }
  }
  return shape;
}

int64_t cells_in(std::span<const int64_t> shape) {
  int64_t cells = 1;
  for (const int64_t extent : shape) cells *= extent;
  return cells;
}

}  // namespace nestsmith
