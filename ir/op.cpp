#include <nestsmith/ir/op.h>

namespace nestsmith {
namespace {

constexpr auto op_table = std::to_array<OpInfo>({
    {Op::Add, "+", 2, 10, Operands::Number},
    {Op::Sub, "-", 2, 10, Operands::Number},
    {Op::Mul, "*", 2, 11, Operands::Number},
    {Op::Div, "/", 2, 11, Operands::Number},
    {Op::Mod, "%", 2, 11, Operands::Integer},
    {Op::BitAnd, "&", 2, 6, Operands::Bits},
    {Op::BitOr, "|", 2, 4, Operands::Bits},
    {Op::BitXor, "^", 2, 5, Operands::Bits},
    {Op::Shl, "<<", 2, 9, Operands::Integer},
    {Op::Shr, ">>", 2, 9, Operands::Integer},
    {Op::UShr, ">>>", 2, 9, Operands::Integer},
    {Op::Eq, "==", 2, 7, Operands::Any},
    {Op::Ne, "!=", 2, 7, Operands::Any},
    {Op::Lt, "<", 2, 8, Operands::Number},
    {Op::Le, "<=", 2, 8, Operands::Number},
    {Op::Gt, ">", 2, 8, Operands::Number},
    {Op::Ge, ">=", 2, 8, Operands::Number},
    {Op::And, "&&", 2, 3, Operands::Bool},
    {Op::Or, "||", 2, 2, Operands::Bool},
    {Op::Select, "?:", 3, select_precedence, Operands::Any},
    {Op::Neg, "-", 1, unary_precedence, Operands::Number},
    {Op::Not, "!", 1, unary_precedence, Operands::Bool},
    {Op::BitNot, "~", 1, unary_precedence, Operands::Integer},
    {Op::Cast, "cast", 1, call_precedence, Operands::Any},
    {Op::Min, "min", 2, call_precedence, Operands::Number},
    {Op::Max, "max", 2, call_precedence, Operands::Number},
    {Op::Abs, "abs", 1, call_precedence, Operands::Number},
    {Op::Floor, "floor", 1, call_precedence, Operands::Float},
    {Op::Sqrt, "sqrt", 1, call_precedence, Operands::Float},
    {Op::Fma, "fma", 3, call_precedence, Operands::Float},
    {Op::Exp, "exp", 1, call_precedence, Operands::Float},
    {Op::Log, "log", 1, call_precedence, Operands::Float},
    {Op::Pow, "pow", 2, call_precedence, Operands::Float},
    {Op::Sin, "sin", 1, call_precedence, Operands::Float},
    {Op::Cos, "cos", 1, call_precedence, Operands::Float},
    {Op::Tanh, "tanh", 1, call_precedence, Operands::Float},
});

static_assert([] {
  for (size_t i = 0; i < op_table.size(); ++i) {
    if (static_cast<size_t>(op_table[i].op) != i) return false;
  }
  return true;
}());

}  // namespace

std::span<const OpInfo> all_ops() { return op_table; }

const OpInfo& info(Op op) { return op_table[static_cast<size_t>(op)]; }

bool accepts(Operands operands, Type type) {
  switch (operands) {
    case Operands::Any: return true;
    case Operands::Number: return type != Type::Bool;
    case Operands::Integer: return is_integer(type);
    case Operands::Bits: return !is_float(type);
    case Operands::Float: return is_float(type);
    case Operands::Bool: return type == Type::Bool;
  }
  return false;
}

}  // namespace nestsmith
