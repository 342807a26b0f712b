#pragma once
// Expressions: immutable, shared, and well typed by construction.

#include <nestsmith/ir/arithmetic.h>
#include <nestsmith/ir/name.h>

#include <memory>
#include <variant>
#include <vector>

namespace nestsmith {

struct ExprNode;

class Expr {
 public:
  Expr() = default;
  explicit Expr(std::shared_ptr<const ExprNode> node) : node_(std::move(node)) {}

  const ExprNode* operator->() const { return node_.get(); }
  explicit operator bool() const { return node_ != nullptr; }
  [[nodiscard]] Type type() const;
  // The node as that kind, or null.
  template <class Kind>
  [[nodiscard]] const Kind* as() const;
  // The value of an integer or bool constant.
  [[nodiscard]] std::optional<int64_t> as_int() const;

  [[nodiscard]] bool same_node(const Expr& other) const { return node_ == other.node_; }
  // Structural equality; eq() builds a comparison.
  bool operator==(const Expr& other) const;

 private:
  std::shared_ptr<const ExprNode> node_;
};

using Exprs = std::vector<Expr>;

struct Const {
  Scalar value;
  bool operator==(const Const&) const = default;
};

// A size, a loop variable, a `let` or a function's parameter.
struct Var {
  Name name;
  bool operator==(const Var&) const = default;
};

// Subscripts are i64. A scalar buffer has none.
struct Load {
  Name buffer;
  Exprs indices;
  bool operator==(const Load&) const = default;
};

struct Apply {
  Op op;
  Exprs args;
  bool operator==(const Apply&) const = default;
};

struct Call {
  Name function;
  Exprs args;
  bool operator==(const Call&) const = default;
};

struct Term {
  int64_t factor;
  Expr atom;  // neither Const nor Linear
  bool operator==(const Term&) const = default;
};

// The canonical form of i64 sums of pure terms: distinct atoms with nonzero factors, in a fixed order.
// A sum that involves a load or a call stays an Apply, since cancelling it could hide a fault.
struct Linear {
  std::vector<Term> terms;
  int64_t constant = 0;
  bool operator==(const Linear&) const = default;
};

struct ExprNode {
  std::variant<Const, Var, Load, Apply, Call, Linear> kind;
  Type type = Type::I64;
  bool has_load = false;
  bool has_call = false;
  uint16_t depth = 1;
  uint32_t size = 1;  // nodes, with shared ones counted each time
  uint64_t hash = 0;
  uint64_t mentions = 0;  // Name::bit() of each variable and buffer below

  // Cannot fault, and has the same value wherever its variables do.
  [[nodiscard]] bool pure() const { return !has_load && !has_call; }
};

inline Type Expr::type() const { return node_->type; }

template <class Kind>
const Kind* Expr::as() const {
  return std::get_if<Kind>(&node_->kind);
}

inline std::optional<int64_t> Expr::as_int() const {
  const auto* literal = as<Const>();
  if (literal == nullptr || is_float(type())) return std::nullopt;
  return literal->value.as<int64_t>();
}

// The constructors throw Error on a type mismatch or past a limit. They keep i64 arithmetic canonical and
// fold casts and negations of constants; all other folding is left to steps.
Expr constant(Type type, Scalar value);
Expr integer(int64_t value, Type type = Type::I64);
Expr real(double value, Type type = Type::F64);
Expr boolean(bool value);
Expr variable(Name name, Type type = Type::I64);
// `element` is the buffer's type. Subscripts of i32 are widened.
Expr load(Name buffer, Type element, Exprs indices = {});
Expr call(Name function, Type result, Exprs args);
Expr operation(Op op, Exprs args);
Expr cast(Type type, Expr value);
// Any integer expression as i64.
Expr as_index(Expr value);

// An i64 expression as a sum; anything but a Const or a Linear is one term.
Linear terms_of(const Expr& index);
// The inverse. Terms may repeat, and their atoms may be any i64 expressions.
Expr sum_of(const Linear& sum);

// A number beside an expression takes that expression's type.
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator%(const Expr& a, const Expr& b);
Expr operator+(const Expr& a, int64_t b);
Expr operator-(const Expr& a, int64_t b);
Expr operator*(const Expr& a, int64_t b);
Expr operator/(const Expr& a, int64_t b);
Expr operator%(const Expr& a, int64_t b);
Expr operator-(const Expr& a);
Expr eq(const Expr& a, const Expr& b);
Expr lt(const Expr& a, const Expr& b);
Expr le(const Expr& a, const Expr& b);
Expr minimum(const Expr& a, const Expr& b);
Expr maximum(const Expr& a, const Expr& b);
Expr select(const Expr& condition, const Expr& yes, const Expr& no);
// && || and !, without operands that are constant and change nothing.
Expr both(const Expr& a, const Expr& b);
Expr either(const Expr& a, const Expr& b);
Expr negation(const Expr& condition);

// The operands, if `expr` applies `op`.
inline const Exprs* operands_of(const Expr& expr, Op op) {
  const auto* apply = expr.as<Apply>();
  return apply != nullptr && apply->op == op ? &apply->args : nullptr;
}

}  // namespace nestsmith
