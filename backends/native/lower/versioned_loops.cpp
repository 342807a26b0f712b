// A hot loop whose bounds come from data, as over a sparse row, would check its counter in every iteration.
// So it gets a second version without those checks, for when one look at the bounds shows that they would
// pass.

#include <nestsmith/backends/native/lower/lowering.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::native {
namespace {

constexpr int64_t largest_versioned_body = 200;
// An end that may be this far out comes from data.
constexpr int64_t least_unknown_end = limits::size_value / 64;
constexpr float within_bounds = 0.99F;

}  // namespace

// The values of the counter at which each subscript that follows from it alone is in bounds.
std::optional<Interval> Lowering::safe_counter_values(const Loop& loop) const {
  std::optional<Interval> safe;
  const auto narrow = [&](Name buffer, const Exprs& indices) {
    const Buffer* declared = scope_.buffer(buffer);
    for (size_t dim = 0; declared != nullptr && dim < indices.size(); ++dim) {
      const Linear sum = terms_of(indices[dim]);
      const Interval modest{-limits::size_value, limits::size_value};
      if (sum.terms.size() != 1 || sum.terms[0].atom != variable(loop.var) || sum.terms[0].factor < 1 ||
          !Interval{sum.constant, sum.constant}.within(modest)) {
        continue;
      }
      const int64_t factor = sum.terms[0].factor;
      const Interval values{-floor_div(sum.constant, factor),
                            floor_div(storage_of(buffer).shape[dim] - 1 - sum.constant, factor)};
      safe = {std::max(values.lo, safe.value_or(values).lo), std::min(values.hi, safe.value_or(values).hi)};
    }
  };
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    if (const auto* store = stmt.as<Store>()) narrow(store->buffer, store->indices);
    for_each_expr(stmt, [&](const Expr& expr) {
      for_each_node(expr, [&](const Expr& node) {
        if (const auto* read = node.as<Load>()) narrow(read->buffer, read->indices);
      });
    });
  });
  return safe && safe->lo <= safe->hi ? safe : std::nullopt;
}

void Lowering::lower_versions(const Loop& loop, const Value& lo, const Value& hi) {
  const bool may_pay = plan_ == nullptr && kernel_->runs(Stage::InvariantHoisting) && is_hot() &&
                       (*stmt_)->loop_depth == 1 && (*stmt_)->size <= largest_versioned_body &&
                       scope_.range(loop.hi).hi >= least_unknown_end;
  const std::optional<Interval> safe = may_pay ? safe_counter_values(loop) : std::nullopt;
  if (!safe) return lower_iterations(loop, lo, hi);

  Value fits = values_.apply(Op::Le, hi, Value::integer(safe->hi + 1));
  if (scope_.range(loop.lo).lo < safe->lo)
    fits = values_.apply(Op::BitAnd, fits, values_.apply(Op::Ge, lo, Value::integer(safe->lo)));
  builder_.open_if(selector_.branch_if(fits.lo, false), within_bounds);
  {
    const Expr counter = variable(loop.var);
    const Override known(known_of_counter_,
                         both(le(integer(safe->lo), counter), le(counter, integer(safe->hi))));
    lower_iterations(loop, lo, hi);
  }
  builder_.open_else();
  lower_iterations(loop, lo, hi);
  builder_.close_if();
}

Scope Lowering::inside_of(const Loop& loop) const {
  const Scope inside = scope_.inside(loop);
  return known_of_counter_ ? inside.given(known_of_counter_) : inside;
}

}  // namespace nestsmith::native
