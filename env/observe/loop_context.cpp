#include <nestsmith/env/observe/loop_context.h>
#include <nestsmith/ir/traverse.h>

#include <cmath>

namespace nestsmith {
namespace {

constexpr double depends_on_data = std::numeric_limits<double>::quiet_NaN();

Motion scaled_motion(const Motion& motion) { return {0, motion.unit | motion.strided, motion.irregular}; }

}  // namespace

StrideClass Motion::along(int depth) const {
  const uint64_t bit = uint64_t{1} << static_cast<unsigned>(depth);
  if ((irregular & bit) != 0) return StrideClass::Irregular;
  if ((strided & bit) != 0) return StrideClass::Strided;
  return (unit & bit) != 0 ? StrideClass::Unit : StrideClass::Invariant;
}

Motion& Motion::operator|=(const Motion& other) {
  unit |= other.unit;
  strided |= other.strided;
  irregular |= other.irregular;
  return *this;
}

LoopContext::LoopContext(const KernelData& kernel) {
  for (const Size& size : kernel.sizes) known_[size.name] = {{}, static_cast<double>(size.value)};
}

std::optional<double> LoopContext::enter(const Loop& loop, int depth) {
  const double lo = typical_value(loop.lo);
  const double extent = typical_value(loop.hi) - lo;
  const bool is_known = std::isfinite(extent);
  const double trips = is_known ? std::max(extent, 0.0) : assumed_trips;
  // The index of `for j in 4 * i..` moves with i too.
  Motion motion = motion_of(loop.lo);
  motion.unit |= uint64_t{1} << static_cast<unsigned>(depth);
  known_[loop.var] = {motion, lo + std::floor(std::max(trips - 1, 0.0) / 2)};
  return is_known ? std::optional(trips) : std::nullopt;
}

void LoopContext::bind(const Let& let) {
  const bool may_index = is_integer(let.value.type());
  const Known known = {motion_of(let.value), may_index ? typical_value(let.value) : depends_on_data};
  known_[let.name] = known;
}

Motion LoopContext::motion_of(const Expr& expr) const {
  if (const auto* var = expr.as<Var>()) {
    const Known* known = known_.find(var->name);
    return known != nullptr ? known->motion : Motion{};
  }
  Motion motion;
  if (const auto* sum = expr.as<Linear>()) {
    for (const Term& term : sum->terms) {
      const Motion part = motion_of(term.atom);
      motion |= term.factor == 1 || term.factor == -1 ? part : scaled_motion(part);
    }
    return motion;
  }
  for_each_child(expr, [&](const Expr& child) { motion |= motion_of(child); });
  if (const auto* apply = expr.as<Apply>()) {
    switch (apply->op) {
      // A clamped index has unit stride but at the edges.
      case Op::Add:
      case Op::Sub:
      case Op::Neg:
      case Op::Cast:
      case Op::Min:
      case Op::Max: return motion;
      case Op::Mul:
      case Op::Shl: return scaled_motion(motion);
      default: break;
    }
  }
  return {0, 0, motion.any()};
}

Motion LoopContext::motion_of_cell(const Exprs& indices) const {
  Motion motion;
  for (const Expr& index : indices) {
    motion = scaled_motion(motion);
    motion |= motion_of(index);
  }
  return motion;
}

double LoopContext::typical_value(const Expr& expr) const {
  if (const auto value = expr.as_int()) return static_cast<double>(*value);
  if (const auto* var = expr.as<Var>()) {
    const Known* known = known_.find(var->name);
    return known != nullptr ? known->typical : depends_on_data;
  }
  if (const auto* sum = expr.as<Linear>()) {
    auto total = static_cast<double>(sum->constant);
    for (const Term& term : sum->terms) total += static_cast<double>(term.factor) * typical_value(term.atom);
    return total;
  }
  const auto* apply = expr.as<Apply>();
  if (apply == nullptr) return depends_on_data;
  const double a = typical_value(apply->args[0]);
  const double b = apply->args.size() > 1 ? typical_value(apply->args[1]) : 0;
  if (std::isnan(a) || std::isnan(b)) return depends_on_data;
  switch (apply->op) {
    case Op::Cast: return a;
    case Op::Neg: return -a;
    case Op::Abs: return std::abs(a);
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return b == 0 ? 0 : std::floor(a / b);
    case Op::Mod: return b == 0 ? 0 : a - b * std::floor(a / b);
    case Op::Shl: return a * std::exp2(b);
    case Op::Shr: return std::floor(a / std::exp2(b));
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    default: return depends_on_data;
  }
}

}  // namespace nestsmith
