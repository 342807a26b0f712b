#include "arithmetic.h"

#include <nestsmith/ir/extremes.h>
#include <nestsmith/ir/traverse.h>

#include <bit>

namespace nestsmith::c_import {
namespace {

constexpr int64_t word_mask = 0xffffffff;
constexpr int64_t sign_bit = std::numeric_limits<int64_t>::min();

// Integer constants are folded, so that macros' arithmetic leaves numbers.
Expr folded(Op op, const Exprs& args) {
  Expr built = operation(op, args);
  if (!std::ranges::all_of(args, [](const Expr& arg) { return arg.as_int().has_value(); })) return built;
  return constant(built.type(),
                  evaluate(op, args[0].type(), args[0].as<Const>()->value, args.back().as<Const>()->value));
}

Expr like(const Expr& model, int64_t value) { return integer(value, model.type()); }
bool is_wide(const Expr& expr) { return expr.type() == Type::I64; }
bool is_literal(const Expr& expr) { return expr.as<Const>() != nullptr; }
bool is_beyond(const Expr& expr, int64_t limit) {
  return expr.as_int() > limit || expr.as_int().value_or(0) < -limit;
}
bool is_index(const Expr& expr) { return is_wide(expr) && expr->pure(); }
Expr in_width(bool wide, const Expr& expr) { return wide ? cast(Type::I64, expr) : low_word(expr); }

// Is an operation on these two better done in i64?
bool goes_wide(const Value& a, const Value& b) {
  if (a.type.bits == 64 || (is_wide(a.expr) && is_wide(b.expr))) return true;
  const auto is_wide_variable = [](const Expr& expr) { return is_wide(expr) && !is_literal(expr); };
  return !a.type.is_unsigned() && (is_wide_variable(a.expr) || is_wide_variable(b.expr));
}

Value promoted(const Value& value) { return {value.expr, value.type.bits < 32 ? int_type : value.type}; }

CType common_type(const CType& a, const CType& b) {
  if (a.is_float() != b.is_float()) return a.is_float() ? a : b;
  if (a.bits != b.bits) return a.bits > b.bits ? a : b;
  return a.is_unsigned() ? a : b;
}

Op operator_named(std::string_view text, int arity) {
  return std::ranges::find_if(all_ops(),
                              [&](const OpInfo& op) { return op.text == text && op.arity == arity; })
      ->op;
}

Expr truncated(const Expr& word, Type cell) {
  const int bits = 8 * bytes_of(cell);
  if (Interval::of(cell).lo == 0) return folded(Op::BitAnd, {word, like(word, (1 << bits) - 1)});
  const Expr spare = like(word, 32 - bits);
  return folded(Op::Shr, {folded(Op::Shl, {word, spare}), spare});
}

Expr unsigned_order(const Expr& bits) { return folded(Op::BitXor, {bits, integer(sign_bit)}); }

}  // namespace

Type cell_type(const CType& type) {
  if (type.is_float()) return type.bits == 32 ? Type::F32 : Type::F64;
  if (type.bits >= 32) return type.bits == 32 ? Type::I32 : Type::I64;
  if (type.kind == CType::Kind::Signed) return type.bits == 8 ? Type::I8 : Type::I16;
  return type.bits == 8 ? Type::U8 : Type::U16;
}

Interval values_of(const CType& type) {
  if (!type.is_unsigned() || type.bits < 32) return Interval::of(cell_type(type));
  return type.bits == 32 ? Interval{0, word_mask} : Interval{.lo = 0};
}

Expr low_word(const Expr& expr) {
  const auto* apply = expr.as<Apply>();
  if (!is_wide(expr) || expr->depth == 1) return cast(Type::I32, expr);
  if (const auto* sum = expr.as<Linear>()) {
    const auto widens = [](const Term& term) { return operands_of(term.atom, Op::Cast) != nullptr; };
    if (std::ranges::none_of(sum->terms, widens)) return cast(Type::I32, expr);
    Expr total;
    for (const Term& term : sum->terms) {
      const Expr scaled = term.factor == 1 ? low_word(term.atom) : low_word(term.atom) * term.factor;
      total = total ? total + scaled : scaled;
    }
    return sum->constant == 0 ? total : total + sum->constant;
  }
  if (apply == nullptr) return cast(Type::I32, expr);
  const Exprs& args = apply->args;
  if (apply->op == Op::Cast && !is_float(args[0].type())) return low_word(args[0]);
  if (apply->op == Op::BitAnd && args[1].as_int() == word_mask) return low_word(args[0]);
  if (apply->op == Op::Select) return select(args[0], low_word(args[1]), low_word(args[2]));
  if (apply->op <= Op::Mul && !expr->pure())
    return operation(apply->op, {low_word(args[0]), low_word(args[1])});
  return cast(Type::I32, expr);
}

Expr chosen(const Expr& condition, const Expr& yes, const Expr& no) {
  if (const std::optional<int64_t> known = condition.as_int()) return *known != 0 ? yes : no;
  if (const Exprs* inner = operands_of(condition, Op::Not)) return chosen(inner->front(), no, yes);
  const Expr choice = select(condition, yes, no);
  const Expr extreme = as_min_or_max(choice);
  return extreme ? extreme : choice;
}

Expr without_truncation(const Expr& value, Type cell) {
  if (!is_narrow(cell)) return value;
  Expr inner = value;
  for (int level = 0; level < 2 && inner.as<Apply>() != nullptr; ++level) {
    inner = Expr(inner.as<Apply>()->args[0]);
    if (inner.type() == Type::I32 && truncated(inner, cell) == value) return inner;
  }
  return value;
}

Expr Arithmetic::loaded_form(const Value& value) {
  return value.type.is_float() ? value.expr : in_width(value.type.bits == 64, value.expr);
}

Expr Arithmetic::exact(const Value& value) {
  Expr wide = cast(Type::I64, value.expr);
  if (!value.type.is_unsigned() || value.type.bits != 32) return wide;
  return code_.proves_within(wide, values_of(value.type)) ? wide
                                                          : folded(Op::BitAnd, {wide, integer(word_mask)});
}

Expr Arithmetic::index(const Value& value) {
  const bool may_wrap = value.type.is_unsigned() && value.type.bits == 32 && is_index(value.expr);
  return may_wrap && code_.ensures_within(value.expr, values_of(value.type)) ? value.expr : exact(value);
}

Expr Arithmetic::truth(const Value& value) {
  if (value.expr.type() == Type::Bool) return value.expr;
  if (value.type.is_float()) return operation(Op::Ne, {value.expr, real(0, value.expr.type())});
  return comparison(Op::Ne, promoted(value), {integer(0), promoted(value).type});
}

Value Arithmetic::convert(const Value& value, const CType& type) {
  if (value.type.is_same_number(type)) return value;
  if (type.kind == CType::Kind::Bool) return {truth(value), type};
  if (type.is_float()) return {to_float(value, cell_type(type)), type};
  return {value.type.is_float() ? to_integer(value.expr, type) : integer_conversion(value, type), type};
}

Expr Arithmetic::integer_conversion(const Value& value, const CType& type) {
  if (type.bits == 64) return exact(value);
  const Expr& expr = value.expr;
  const bool is_free = type.bits == 32 && (type.is_unsigned() || value.type.bits < 32 || !is_wide(expr));
  if (is_free || expr.type() == Type::Bool) return expr;
  // A length that is kept in an int is seldom meant to wrap.
  const bool is_length =
      type.bits == 32 && code_.scope().is_index_arithmetic(expr) && code_.proves_within(expr, {.lo = -1});
  if (is_length && value.type.bits == 64 ? code_.ensures_within(expr, values_of(type))
                                         : code_.proves_within(expr, values_of(type)))
    return expr;
  return type.bits == 32 ? low_word(expr) : truncated(low_word(expr), cell_type(type));
}

Expr Arithmetic::to_float(const Value& value, Type type) {
  if (value.type.is_float()) return cast(type, value.expr);
  if (!value.type.is_unsigned() || value.type.bits < 32)
    return cast(type, value.expr.type() == Type::Bool ? low_word(value.expr) : value.expr);
  if (value.type.bits == 32 || is_nonnegative(exact(value))) return cast(type, exact(value));
  // Halving keeps the lowest bit, so that the result is rounded once.
  const Expr bits = code_.repeatable(value.expr);
  const Expr half =
      folded(Op::BitOr, {folded(Op::UShr, {bits, integer(1)}), folded(Op::BitAnd, {bits, integer(1)})});
  return chosen(folded(Op::Lt, {bits, integer(0)}), cast(type, half) * 2, cast(type, bits));
}

// Out of range, the result is undefined in C.
Expr Arithmetic::to_integer(const Expr& number, const CType& type) {
  if (type.bits < 32) return truncated(cast(Type::I32, number), cell_type(type));
  if (!type.is_unsigned()) return cast(cell_type(type), number);
  if (type.bits == 32) return cast(Type::I32, cast(Type::I64, number));
  const Expr value = code_.repeatable(number);
  const Expr middle = real(0x1p63, number.type());
  return select(lt(value, middle), cast(Type::I64, value), unsigned_order(cast(Type::I64, value - middle)));
}

Value Arithmetic::choose(const Expr& condition, const Value& yes, const Value& no) {
  if (yes.type.is_float()) return {chosen(condition, yes.expr, no.expr), yes.type};
  const bool compares_words = is_literal(yes.expr) && is_literal(no.expr) && !condition->pure();
  const bool wide = yes.type.bits == 64 || (goes_wide(yes, no) && !compares_words);
  return {chosen(condition, in_width(wide, yes.expr), in_width(wide, no.expr)), yes.type};
}

Value Arithmetic::unary(std::string_view op, const Value& operand) {
  if (op == "!") {
    const Expr test = truth(operand);
    const Exprs* compared = operands_of(test, Op::Ne);
    return {compared != nullptr ? operation(Op::Eq, *compared) : negation(test), int_type};
  }
  Value value = promoted(operand);
  if (value.expr.type() == Type::Bool) value.expr = low_word(value.expr);
  if (op != "+") value.expr = folded(operator_named(op, 1), {value.expr});
  return value;
}

Value Arithmetic::binary(std::string_view op_text, const Value& left, const Value& right) {
  const Op op = operator_named(op_text, 2);
  if (op == Op::Shl || op == Op::Shr)
    return {shift(op, promoted(left), promoted(right)), promoted(left).type};
  const CType type = common_type(promoted(left).type, promoted(right).type);
  const Value a = convert(left, type);
  const Value b = convert(right, type);
  if (type.is_float()) return {operation(op, {a.expr, b.expr}), is_comparison(op) ? int_type : type};
  if (is_comparison(op)) return {comparison(op, a, b), int_type};
  if (op == Op::Div || op == Op::Mod) return {division(op, a, b), type};
  if (op <= Op::Mul) return {ring_operation(op, a, b), type};
  // `n & ~7` rounds down, which the analyses can read as a quotient.
  const int64_t multiple = is_beyond(b.expr, 1 << 16) ? 0 : -b.expr.as_int().value_or(0);
  if (op == Op::BitAnd && multiple > 1 && std::has_single_bit(static_cast<uint64_t>(multiple)) &&
      is_index(a.expr) && !is_literal(a.expr))
    return {a.expr / integer(multiple) * multiple, type};
  const bool wide = type.bits == 64 || (is_index(a.expr) && is_index(b.expr));
  return {folded(op, {in_width(wide, a.expr), in_width(wide, b.expr)}), type};
}

Expr Arithmetic::ring_operation(Op op, const Value& a, const Value& b) {
  // A large factor is no stride: this is a hash, whose author expects it to wrap even if it is signed.
  const bool hashes = op == Op::Mul && (is_beyond(a.expr, 1 << 24) || is_beyond(b.expr, 1 << 24));
  const bool wide = goes_wide(a, b) && (a.type.bits == 64 || !hashes);
  const Expr x = in_width(wide, a.expr);
  const Expr y = in_width(wide, b.expr);
  Expr result = folded(op, {x, y});
  if (wide && a.type.bits == 32 && is_literal(result)) return cast(Type::I64, low_word(result));
  if (!a.type.is_unsigned() || !code_.scope().may_overflow(result)) return result;
  // Index arithmetic that overflows in a subscript or a guard is a fault, but this is meant to wrap.
  if (a.type.bits == 32) return operation(op, {low_word(x), low_word(y)});
  return is_beyond(x, word_mask) || is_beyond(y, word_mask) || hashes ? code_.named(result) : result;
}

Expr Arithmetic::comparison(Op op, const Value& a, const Value& b) {
  const bool is_ordered = op != Op::Eq && op != Op::Ne;
  const bool wide = goes_wide(a, b);
  if (!a.type.is_unsigned() || (!is_ordered && (!wide || a.type.bits == 64)))
    return folded(op, {in_width(wide, a.expr), in_width(wide, b.expr)});
  const Expr x = exact(a);
  const Expr y = exact(b);
  if (a.type.bits == 64 && !(is_nonnegative(x) && is_nonnegative(y)))
    return folded(op, {unsigned_order(x), unsigned_order(y)});
  const bool fits_words = !wide && is_nonnegative(low_word(x)) && is_nonnegative(low_word(y));
  return folded(op, {in_width(!fits_words, x), in_width(!fits_words, y)});
}

Expr Arithmetic::shift(Op op, const Value& a, const Value& count) {
  // By a small constant, a shift of an index is a product or a quotient, which the analyses can read.
  const std::optional<int64_t> places = count.expr.as_int();
  if (is_index(a.expr) && !is_literal(a.expr) && places >= 0 && places < 16) {
    const Value power{integer(int64_t{1} << *places), a.type};
    if (op == Op::Shl) return ring_operation(Op::Mul, a, power);
    if (!a.type.is_unsigned() || code_.proves_within(a.expr, values_of(a.type))) return a.expr / power.expr;
  }
  const bool wide = a.type.bits == 64;
  const Expr result = folded(op == Op::Shr && a.type.is_unsigned() ? Op::UShr : op,
                             {in_width(wide, a.expr), in_width(wide, count.expr)});
  return is_index(a.expr) && is_index(count.expr) ? cast(Type::I64, result) : result;
}

Expr Arithmetic::division(Op op, const Value& a, const Value& b) {
  const bool wide = a.type.bits == 64 || (is_index(a.expr) && is_index(b.expr));
  const Expr x = in_width(wide, a.expr);
  const Expr y = in_width(wide, b.expr);
  if (!a.type.is_unsigned()) return truncating_division(op, x, y);
  if (a.type.bits == 32) {
    if (!wide && is_nonnegative(x) && is_nonnegative(y)) return folded(op, {x, y});
    return in_width(wide, folded(op, {exact(a), exact(b)}));
  }
  return is_nonnegative(x) && is_nonnegative(y) ? folded(op, {x, y}) : wide_unsigned_division(op, x, y);
}

// C rounds toward zero, and the language rounds down.
Expr Arithmetic::truncating_division(Op op, Expr a, Expr b) {
  const bool by_natural = is_nonnegative(b);
  if (by_natural && is_nonnegative(a)) return folded(op, {a, b});
  // In `(width - window) / stride`, the window is meant to fit.
  const KernelData& kernel = *code_.scope().kernel();
  const bool counts_strides =
      op == Op::Div && !is_literal(b) && has_only_sizes(a, kernel) && has_only_sizes(b, kernel);
  if (by_natural && counts_strides && code_.ensures_within(a, {.lo = 0})) return folded(op, {a, b});
  a = code_.repeatable(a);
  b = code_.repeatable(b);
  const Expr zero = like(a, 0);
  const Expr is_negative = folded(Op::Lt, {a, zero});
  if (by_natural && op == Op::Div) {
    const Expr raised = folded(Op::Add, {a, folded(Op::Sub, {b, like(b, 1)})});
    return folded(Op::Div, {chosen(is_negative, raised, a), b});
  }
  const Expr rest = folded(Op::Mod, {a, b});
  const Expr signs_differ =
      by_natural ? is_negative : folded(Op::Ne, {is_negative, folded(Op::Lt, {b, zero})});
  const Expr was_rounded = folded(Op::And, {signs_differ, folded(Op::Ne, {rest, zero})});
  if (op == Op::Mod) return chosen(was_rounded, folded(Op::Sub, {rest, b}), rest);
  return folded(Op::Add, {folded(Op::Div, {a, b}), cast(a.type(), was_rounded)});
}

// Dividing half of the dividend gives a quotient that is at most one too small.
Expr Arithmetic::wide_unsigned_division(Op op, Expr a, Expr b) {
  // Lets make the arithmetic wrap wherever it is used.
  a = code_.named(a);
  b = code_.named(b);
  const Expr half = folded(Op::Div, {folded(Op::UShr, {a, integer(1)}), b});
  const Expr guess =
      code_.named(chosen(folded(Op::Lt, {b, integer(0)}), integer(0), folded(Op::Shl, {half, integer(1)})));
  const Expr rest = code_.named(folded(Op::Sub, {a, folded(Op::Mul, {guess, b})}));
  const Expr is_short = folded(Op::Ge, {unsigned_order(rest), unsigned_order(b)});
  return op == Op::Div ? guess + cast(Type::I64, is_short)
                       : chosen(is_short, folded(Op::Sub, {rest, b}), rest);
}

}  // namespace nestsmith::c_import
