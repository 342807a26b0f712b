// Replaces operations by cheaper ones that give the same bits. The back end's stage does the rest: it keeps
// addresses in induction registers, and divides by other constants by multiplying.

#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/passes/pass_steps.h>

#include <cmath>

namespace nestsmith {
namespace {

// Division rounds down, so the shift and the mask are right for negative numbers too.
Expr by_power_of_two(Op op, const Expr& operand, const Expr& literal) {
  const int64_t number = literal.as_int().value_or(0);
  if (number < 2 || !std::has_single_bit(static_cast<uint64_t>(number))) return {};
  if (op == Op::Mod) return operation(Op::BitAnd, {operand, integer(number - 1, operand.type())});
  const Expr bits = integer(std::countr_zero(static_cast<uint64_t>(number)), operand.type());
  return operation(op == Op::Div ? Op::Shr : Op::Shl, {operand, bits});
}

// Only a power of two has an exact reciprocal.
Expr by_reciprocal(const Expr& operand, const Expr& literal) {
  if (literal.as<Const>() == nullptr) return {};
  const auto divisor = convert(literal.as<Const>()->value, literal.type(), Type::F64).as<double>();
  constexpr int widest_exponent = 100;  // so that the reciprocal is normal in either type
  int exponent = 0;
  if (std::abs(std::frexp(divisor, &exponent)) != 0.5 || std::abs(exponent) > widest_exponent) return {};
  return operand * real(1 / divisor, operand.type());
}

Expr cheaper(const Apply& apply, Type type) {
  const auto& [op, args] = apply;
  if (op != Op::Mul && op != Op::Div && op != Op::Mod) return {};
  if (is_float(type)) return op == Op::Div ? by_reciprocal(args[0], args[1]) : Expr();
  const bool swaps = op == Op::Mul && args[0].as_int();
  return by_power_of_two(op, args[swaps ? 1 : 0], args[swaps ? 0 : 1]);
}

// Subscripts stay as the analyses know them best, and so does what `may_be_index` lets through.
Expr strength_reduced(const Expr& expr, bool may_be_index) {
  if (expr.as<Load>() != nullptr || (may_be_index && expr.type() == Type::I64)) return expr;
  Expr mapped = map_children(expr, [&](const Expr& child) { return strength_reduced(child, may_be_index); });
  const auto* apply = mapped.as<Apply>();
  const Expr result = apply != nullptr ? cheaper(*apply, expr.type()) : Expr();
  return result ? result : mapped;
}

Block strength_reduced_block(const Block& block) {
  Block result;
  for (const Stmt& stmt : block) {
    const auto* store = stmt.as<Store>();
    const auto on_expr = [&](const Expr& expr) {
      return strength_reduced(expr, store == nullptr || &expr != &store->value);
    };
    result.push_back(map_parts(stmt, on_expr, strength_reduced_block));
  }
  return result;
}

struct StrengthReduction : WholeKernel {
  static constexpr StepInfo info{"strength_reduction",
                                 "Replaces multiplications and divisions by cheaper operations.", 3};

  static Kernel apply(const Outline& outline, std::monostate) {
    KernelData data = *outline.kernel();
    data.body = strength_reduced_block(data.body);
    for (Function& function : data.functions) function.body = strength_reduced(function.body, false);
    return with_stage_on(Kernel(std::move(data)), Stage::StrengthReduction);
  }
};

}  // namespace

StepKind strength_reduction_step() { return define<StrengthReduction>(); }

}  // namespace nestsmith
