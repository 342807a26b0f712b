// Lowering of the vector loops that can keep to lanes of 8 or 16 bits: see packed_plan.h.

#include <nestsmith/backends/native/lower/lowering.h>

#include <bit>

namespace nestsmith::native {
namespace {

constexpr float seldom_short = 0.9F;

// A bool is 0 or 1 in each lane.
class PackedArithmetic {
 public:
  PackedArithmetic(Selector& selector, int lane_bytes) : selector_(selector), lane_bytes_(lane_bytes) {}

  Reg apply(Op op, const std::array<Reg, 3>& regs, Interval first, Interval second) {
    const auto [a, b, c] = regs;
    is_signed_ = first.lo < 0 || second.lo < 0;
    switch (op) {
      case Op::Neg: return on(Op::Sub, number(0), a);
      case Op::BitNot: return on(Op::BitXor, a, number(-1));
      case Op::Not: return inverse(a);
      case Op::And: return on(Op::BitAnd, a, b);
      case Op::Or: return on(Op::BitOr, a, b);
      case Op::Select:
        return on(Op::BitXor, c, on(Op::BitAnd, on(Op::BitXor, b, c), on(Op::Sub, number(0), a)));
      case Op::Ne: return differ(a, b);
      case Op::Eq: return inverse(differ(a, b));
      case Op::Lt: return is_less(a, b);
      case Op::Gt: return is_less(b, a);
      case Op::Le: return inverse(is_less(b, a));
      case Op::Ge: return inverse(is_less(a, b));
      case Op::Shl:
      case Op::UShr: return selector_.shift_packed(op, a, second.lo);
      case Op::Shr: return selector_.shift_packed(is_signed_ ? op : Op::UShr, a, second.lo);
      case Op::Div: return quotient(a, second.lo, first.hi);
      case Op::Mod: return on(Op::Sub, a, on(Op::Mul, quotient(a, second.lo, first.hi), b));
      case Op::Mul:
        if (first.is_point() && !second.is_point()) return apply(op, {b, a}, second, first);
        if (!second.is_point() || second.lo != 2) return on(op, a, b);
        return on(Op::Add, a, a);
      case Op::Abs: return on(op, a, no_reg);
      default: return on(op, a, b);
    }
  }

 private:
  Reg number(int64_t value) {
    return selector_.splat_packed(lane_bytes_, selector_.integer({Type::I32}, value));
  }
  Reg on(Op op, Reg a, Reg b) { return selector_.on_packed(op, lane_bytes_, is_signed_, a, b); }
  Reg inverse(Reg truth) { return on(Op::BitXor, truth, number(1)); }
  Reg differ(Reg a, Reg b) {
    return selector_.on_packed(Op::Min, lane_bytes_, false, on(Op::BitXor, a, b), number(1));
  }
  Reg is_less(Reg a, Reg b) { return differ(on(Op::Max, a, b), a); }

  Reg quotient(Reg a, int64_t divisor, int64_t most) {
    const auto bits = static_cast<uint64_t>(divisor);
    if (std::has_single_bit(bits)) return selector_.shift_packed(Op::UShr, a, std::countr_zero(bits));
    const auto [multiplier, shift] = *reciprocal_of(divisor, most);
    return selector_.shift_packed(Op::UShr, selector_.multiply_high_packed(a, number(multiplier)), shift);
  }

  Selector& selector_;
  int lane_bytes_;
  bool is_signed_ = false;
};

}  // namespace

Reg Lowering::load_packed(const PackedNode& node, int lane_bytes) {
  const Load& read = *node.expr.as<Load>();
  const Place place = locate(read.buffer, read.indices, false);
  if (node.stride == 1) return selector_.load_packed(place.element(), lane_bytes, address_of(place));
  if (node.stride == 0) return selector_.load_bytes_twice(address_of(place));
  const std::optional<int> offset = offset_in_block(place, node.stride);
  return selector_.load_spaced_bytes(address_of(place, -offset.value_or(0)), node.stride, offset);
}

// The subscripts are those of lane 0. The plan has proved them in bounds for all lanes.
void Lowering::lower_packed_vector(const PackedPlan& packed, const Value& first) {
  PackedArithmetic arithmetic(selector_, packed.lane_bytes);
  names_[plan_->loop().var].value = first;
  std::vector<Reg> regs;
  for (const PackedNode& node : packed.nodes) {
    const Override in_scope(scope_, node.scope);
    if (stmt_ != node.stmt) builder_.next_statement();
    stmt_ = node.stmt;
    const auto [a, b, c] = node.operands;
    Reg result = no_reg;
    switch (node.kind) {
      case PackedNode::Kind::UniformLet: lower_let(*node.stmt->as<Let>()); break;
      case PackedNode::Kind::Uniform:
        result = selector_.splat_packed(packed.lane_bytes, values_.in_register(lower(node.expr)));
        break;
      case PackedNode::Kind::Load: result = load_packed(node, packed.lane_bytes); break;
      case PackedNode::Kind::Apply:
        result = arithmetic.apply(node.op, {regs[a], regs[b], regs[c]}, packed.nodes[a].range,
                                  packed.nodes[info(node.op).arity > 1 ? b : a].range);
        break;
      case PackedNode::Kind::Store: {
        const Store& store = *node.stmt->as<Store>();
        const Place place = locate(store.buffer, store.indices, true);
        selector_.store_packed(place.element(), packed.lane_bytes, address_of(place), regs[a]);
      }
    }
    regs.push_back(result);
  }
  builder_.next_statement();
}

// False, with nothing done, if the loop does not suit. It runs at least once.
bool Lowering::lower_packed_loop(const Loop& loop, const Value& lo, const Value& hi) {
  if (loop.marks.vector < selector_.vector_bytes() / 2) return false;
  std::optional<PackedPlan> packed = plan_packing(*plan_, scope_.inside(loop), selector_.loads_by_halves());
  if (!packed) return false;
  if (loop.marks.vector < selector_.vector_bytes()) packed->lane_bytes = 2;
  const int lanes = selector_.vector_bytes() / packed->lane_bytes;
  const Value trips = values_.add_scaled(hi, lo, -1);
  const auto is_even = [](const Value& bound) {
    return bound.is_integer_constant() && bound.constant % 2 == 0;
  };
  const bool is_fixed = trips.is_integer_constant();
  if ((is_fixed && trips.constant < lanes) || (packed->halves_an_index() && !is_even(lo))) return false;

  const Value rest = values_.apply(Op::BitAnd, trips, Value::integer(lanes - 1));
  const Value end = values_.add_scaled(hi, rest, -1);
  const bool has_rest = !is_fixed || rest.constant != 0;
  const bool overlaps = is_repeatable(loop) && (!packed->halves_an_index() || is_even(hi));
  const auto vector = [&](const Value& first) {
    const Override restored(stmt_, stmt_);
    lower_packed_vector(*packed, first);
  };
  if (!is_fixed) {
    open_if(Cond::Lt, lo, end, seldom_short);
    builder_.explain(BlockCause::Kind::HasGroup, &loop, lanes);
  }
  counted_loop(loop, lo, end, lanes, std::max(1.0F, estimated_trips(loop, trips) / static_cast<float>(lanes)),
               vector);
  if (overlaps && has_rest) vector(values_.add_scaled(hi, Value::integer(lanes), -1));
  if (is_fixed) {
    if (has_rest && !overlaps) lower_groups(loop, end, hi);
    return true;
  }
  if (overlaps) {
    builder_.open_else();
  } else {
    builder_.close_if();
    open_if(Cond::Lt, end, hi, seldom_short);
  }
  lower_groups(loop, end, hi);
  builder_.close_if();
  return true;
}

}  // namespace nestsmith::native
