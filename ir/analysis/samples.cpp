#include <nestsmith/ir/analysis/frame.h>
#include <nestsmith/ir/analysis/samples.h>

namespace nestsmith {
namespace {

constexpr Samples::Mask all_samples = (1U << Samples::count) - 1;
// Keeps every sum and product far from overflow, about which samples then need to know nothing.
constexpr int64_t largest_sample = int64_t{1} << 28U;

template <class Value>
Samples tabulated(Samples::Mask known, const Value& value) {
  Samples result;
  for (size_t k = 0; k < Samples::count; ++k) {
    const int64_t each = value(k);
    const bool small = each > -largest_sample && each < largest_sample;
    result.values[k] = small ? each : 0;
    known &= ~(static_cast<Samples::Mask>(!small) << k);
  }
  result.known = known;
  return result;
}

Samples repeated(int64_t value, Samples::Mask known = all_samples) {
  return tabulated(known, [value](size_t) { return value; });
}

uint64_t noise(Name name, size_t sample) {
  return ((name.hash() + sample) * 0x9E3779B97F4A7C15U) * (2 * sample + 1) >> 40U;
}

Samples size_samples(const Size& size, Sizes sizes) {
  constexpr auto others = std::to_array<int64_t>({1, 2, 3, 7, 23, 67, 191, 719});
  return tabulated(all_samples, [&](size_t k) {
    return sizes == Sizes::Current || k < 2 ? size.value : others[noise(size.name, k) % others.size()];
  });
}

Samples value_of(const Expr& expr, const Frame& at);

const Frame::Sampled& state_of(const Frame& frame);

Samples index_samples(const Frame& loop, Samples::Mask reached) {
  const Samples lo = value_of(loop.first, *loop.parent);
  const Samples hi = value_of(loop.second, *loop.parent);
  return tabulated(reached & lo.known & hi.known, [&](size_t k) {
    const auto trips = static_cast<uint32_t>(hi.values[k] - lo.values[k]);
    if (hi.values[k] <= lo.values[k]) return largest_sample;
    // Claims most often fail at an end.
    const auto pick = static_cast<uint32_t>(noise(loop.name, k));
    return lo.values[k] + (k % 4 == 0 || pick % 3 == 0   ? 0
                           : k % 4 == 1 || pick % 3 == 1 ? trips - 1
                                                         : pick / 3 % trips);
  });
}

Frame::Sampled state_below(const Frame& frame, Samples::Mask reached) {
  switch (frame.kind) {
    case Frame::Kind::Loop: {
      const Samples index = index_samples(frame, reached);
      return {index, index.known};
    }
    case Frame::Kind::Guard: return {{}, reached & value_of(frame.first, *frame.parent).where(frame.holds)};
    case Frame::Kind::Let: return {value_of(frame.first, *frame.parent), reached};
    default: return {{}, reached};
  }
}

const Frame::Sampled& state_of(const Frame& frame) {
  if (frame.sampled) return *frame.sampled;
  constexpr int deepest = 200;  // of the recursion
  if (frame.depth > deepest) return frame.sampled.emplace();
  if (frame.depth > 0) return frame.sampled.emplace(state_below(frame, state_of(*frame.parent).reached));
  Samples::Mask allowed = all_samples;
  for (const Expr& assumption : frame.top->kernel->assumptions)
    allowed &= value_of(assumption, frame).where(true);
  return frame.sampled.emplace(Frame::Sampled{{}, allowed});
}

Samples value_of(const Linear& sum, const Frame& at) {
  Samples total = repeated(sum.constant);
  for (const Term& term : sum.terms) {
    if (term.factor <= -largest_sample || term.factor >= largest_sample) return {};
    const Samples atom = value_of(term.atom, at);
    total = tabulated(total.known & atom.known,
                      [&](size_t k) { return total.values[k] + term.factor * atom.values[k]; });
  }
  return total;
}

Samples value_of(const Apply& apply, const Frame& at) {
  const Samples a = value_of(apply.args[0], at);
  if (apply.op == Op::Cast || a.known == 0) return a;
  const Samples b = apply.args.size() > 1 ? value_of(apply.args[1], at) : a;
  if (apply.op == Op::Select) {
    const Samples c = value_of(apply.args[2], at);
    return tabulated(a.known & b.known & c.known,
                     [&](size_t k) { return (a.values[k] != 0 ? b : c).values[k]; });
  }
  const auto each = [&](const auto& operate) {
    return tabulated(a.known & b.known,
                     [&](size_t k) -> int64_t { return operate(a.values[k], b.values[k]); });
  };
  const Type type = apply.args[0].type();
  switch (apply.op) {
    case Op::Div:
      return each(
          [](int64_t x, int64_t y) { return floor_div(static_cast<int32_t>(x), static_cast<int32_t>(y)); });
    case Op::Mod:
      return each(
          [](int64_t x, int64_t y) { return floor_mod(static_cast<int32_t>(x), static_cast<int32_t>(y)); });
    case Op::Min: return each([](int64_t x, int64_t y) { return std::min(x, y); });
    case Op::Max: return each([](int64_t x, int64_t y) { return std::max(x, y); });
    default:
      return each([&](int64_t x, int64_t y) {
        return evaluate(apply.op, type, Scalar::of(x), Scalar::of(y)).as<int64_t>();
      });
  }
}

Samples value_of(const Expr& expr, const Frame& at) {
  if (!expr->pure() || is_float(expr.type())) return {};
  if (const std::optional<int64_t> number = expr.as_int()) return repeated(*number);
  if (const auto* sum = expr.as<Linear>()) return value_of(*sum, at);
  if (const auto* apply = expr.as<Apply>()) return value_of(*apply, at);
  const Name name = expr.as<Var>()->name;
  if (const Frame* declaration = at.find(name)) return state_of(*declaration).variable;
  const Size* size = at.top->kernel->size(name);
  return size != nullptr ? size_samples(*size, at.top->sizes) : Samples{};
}

}  // namespace

Samples::Mask Samples::where(bool truth) const {
  Mask mask = 0;
  for (size_t k = 0; k < count; ++k) mask |= static_cast<Mask>((values[k] != 0) == truth) << k;
  return mask & known;
}

Samples sampled(const Expr& expr, const Frame& at) {
  const Samples::Mask reached = state_of(at).reached;
  Samples result = reached != 0 ? value_of(expr, at) : Samples{};
  result.known &= reached;
  return result;
}

bool is_seen_to_exceed(const Expr& a, const Expr& b, const Frame& at) {
  const Samples x = sampled(a, at);
  const Samples y = x.known != 0 ? sampled(b, at) : x;
  return tabulated(x.known & y.known, [&](size_t k) {
           return x.values[k] > y.values[k] ? 1 : 0;
         }).where(true) != 0;
}

}  // namespace nestsmith
