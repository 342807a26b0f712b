#include <nestsmith/ir/flat_subscripts.h>
#include <nestsmith/transforms/rewrite/estimates.h>

namespace nestsmith {
namespace {

// Subscripts do not count.
double operations_in(const Expr& expr) {
  if (expr.as<Load>() != nullptr || expr->depth == 1) return 0;
  const auto* apply = expr.as<Apply>();
  const bool is_slow = expr.as<Call>() != nullptr || (apply != nullptr && is_library_function(apply->op));
  double work = is_slow ? 20 : apply != nullptr && (apply->op == Op::Div || apply->op == Op::Sqrt) ? 4 : 1;
  for_each_child(expr, [&](const Expr& child) { work += operations_in(child); });
  return work;
}

}  // namespace

double arithmetic_in(const Site& site) {
  if (const auto* store = site.stmt->as<Store>())
    return operations_in(store->value) + (store->update ? 1 : 0);
  double work = 0;
  if (!site.is<Buffer>()) for_each_expr(*site.stmt, [&](const Expr& expr) { work += operations_in(expr); });
  return work;
}

double usual_trips(const Outline& outline, const Site& loop) {
  constexpr double from_data = 16;
  const Interval trips = outline.scope(loop).at_current_sizes().range(loop.loop().hi - loop.loop().lo);
  if (trips.hi >= limits::size_value) return from_data;
  return std::max(1.0,
                  (static_cast<double>(std::max<int64_t>(trips.lo, 0)) + static_cast<double>(trips.hi)) / 2);
}

const Site* vector_loop_around(const Site& site) {
  const Site* loop = site.enclosing_loop();
  while (loop != nullptr && loop->loop().marks.vector == 0) loop = loop->enclosing_loop();
  return loop;
}

Strides::Strides(const Outline& outline, const Site& loop) : sizes_(outline.kernel(), Sizes::Current) {
  locals_[loop.loop().var] = 1;
  for (const Site& site : loop.inside()) {
    if (!is_declaration(*site.stmt)) continue;
    const auto* let = site.stmt->as<Let>();
    const std::optional<double> stride = let != nullptr ? of_value(let->value) : std::nullopt;
    locals_[name_of(*site.stmt)] = stride;
  }
}

std::optional<double> Strides::of_product(const Expr& a, const Expr& b) const {
  const std::optional<double> first = of_value(a);
  const std::optional<double> second = of_value(b);
  if (!first || !second || (*first != 0 && *second != 0)) return std::nullopt;
  if (*first == 0 && *second == 0) return 0;
  const Interval factor = sizes_.range(*first == 0 ? a : b);
  return factor.is_point() ? std::optional((*first + *second) * static_cast<double>(factor.lo))
                           : std::nullopt;
}

std::optional<double> Strides::of_value(const Expr& expr) const {
  if (const auto* var = expr.as<Var>()) {
    const std::optional<double>* local = locals_.find(var->name);
    return local != nullptr ? *local : 0;
  }
  if (const auto* read = expr.as<Load>(); read != nullptr && is_local(read->buffer)) return std::nullopt;
  const bool is_index = expr.type() == Type::I64;
  if (const Exprs* factors = operands_of(expr, Op::Mul); is_index && factors != nullptr)
    return of_product((*factors)[0], (*factors)[1]);

  const auto* sum = expr.as<Linear>();
  const bool subtracts = operands_of(expr, Op::Sub) != nullptr;
  const bool is_sum = sum != nullptr || (is_index && (subtracts || operands_of(expr, Op::Add) != nullptr));
  std::optional<double> total = 0;
  size_t position = 0;
  for_each_child(expr, [&](const Expr& child) {
    const std::optional<double> stride = total ? of_value(child) : std::nullopt;
    const int64_t factor = sum != nullptr ? sum->terms[position].factor : subtracts && position == 1 ? -1 : 1;
    ++position;
    total = stride && (is_sum || *stride == 0) ? std::optional(*total + *stride * static_cast<double>(factor))
                                               : std::nullopt;
  });
  return total;
}

std::optional<double> Strides::of_cell(const Buffer& buffer, const Exprs& indices) const {
  const std::optional<Exprs> overrunning =
      indices.empty() ? std::nullopt : as_overrunning(indices, sizes_.range(buffer.dims.back()).hi);
  double cells = 0;
  for (size_t dim = 0; dim < indices.size(); ++dim) {
    const std::optional<double> stride = of_value(overrunning ? (*overrunning)[dim] : indices[dim]);
    if (!stride) return std::nullopt;
    cells = cells * static_cast<double>(sizes_.range(buffer.dims[dim]).hi) + *stride;
  }
  return cells;
}

}  // namespace nestsmith
