#pragma once
// Rewrites that put values in lets, or take them out. Arithmetic wraps in a let or a function, but on sizes
// and loop variables it is an error to overflow in a subscript, a bound or a guard, so both need care.

#include <nestsmith/ir/analysis/scope.h>
#include <nestsmith/ir/name_pool.h>

namespace nestsmith {

// Arithmetic on indices, or a test of them. The analyses and the back end do better with it where it is.
bool is_about_indices(const Expr& expr, const Scope& scope);

// Is it a load or a computation, which a let could save from being repeated, with only `movable` calls?
bool is_worth_naming(const Expr& expr, const Scope& scope);

// `map` is also told whether the child is evaluated whenever `expr` is.
using OperandMap = std::function<Expr(const Expr& child, bool always)>;
Expr map_operands(const Expr& expr, const OperandMap& map);

// Makes the lets that stand for values.
class ValueNames {
 public:
  explicit ValueNames(NamePool names) : names_(std::move(names)) {}

  // Adds the let to `lets`, and gives its variable.
  Expr bind(Name stem, const Expr& value, Block& lets);

  // Like map_operands(), for a map that puts variables in place of values. Where those would cancel out, and
  // leave arithmetic that could overflow, the expression stays as it is.
  Expr named_operands(const Expr& expr, const OperandMap& map);

  // The block without any let that this left unused.
  [[nodiscard]] Block finished(Block block) const;

 private:
  NamePool names_;
  bool some_cancelled_ = false;
};

// Maps each whole expression, and puts the lets that `map` adds before its statement. An expression stays as
// it is if the result could overflow where it did not.
Block map_values(const Block& block, Scope scope, const std::function<Expr(const Expr&, Block& lets)>& map);

}  // namespace nestsmith
