#include <nestsmith/ir/analysis/distances.h>
#include <nestsmith/ir/analysis/frame.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

// Keeps every product and sum below well inside i64.
constexpr int64_t small_number = int64_t{1} << 24;
constexpr int64_t any_width = int64_t{1} << 34;

bool is_small(int64_t number) { return number > -small_number && number < small_number; }

// Views a subscript as terms and a constant, without building anything.
struct SumView {
  explicit SumView(const Expr& index) {
    if (const auto* sum = index.as<Linear>()) {
      terms = sum->terms;
      constant = sum->constant;
    } else if (const std::optional<int64_t> number = index.as_int()) {
      constant = *number;
    } else {
      lone = {1, index};
      terms = {&lone, 1};
    }
  }
  SumView(const SumView&) = delete;
  SumView& operator=(const SumView&) = delete;

  Term lone{};
  std::span<const Term> terms;
  int64_t constant = 0;
};

bool is_shared(const Expr& atom, const Frame& at, int shared_depth) {
  bool shared = atom->pure();
  for_each_node(atom, [&](const Expr& node) {
    const auto* var = node.as<Var>();
    const Frame* frame = var != nullptr ? at.find(var->name) : nullptr;
    shared &= !is_float(node.type()) && (frame == nullptr || frame->depth <= shared_depth);
  });
  return shared;
}

}  // namespace

Distances::Distances(const Access& first, const Access& second, const Scope& region) {
  const Frame& at_first = first.scope.frame();
  const int shared_depth = region.frame().depth;
  // A tmp is fresh in each iteration of the loops around it.
  if (region.kernel()->argument(first.buffer) == nullptr) {
    const Frame* frame = at_first.find(first.buffer);
    for (; frame != nullptr && frame->depth > shared_depth; frame = frame->control) {
      if (frame->kind == Frame::Kind::Loop) learn(frame->name, 0);
    }
  }
  for (size_t dim = 0; dim < first.indices->size() && may_share_; ++dim) {
    compare((*first.indices)[dim], (*second.indices)[dim], at_first, second.scope.frame(), shared_depth);
  }
  compare_dividends(*first.indices, *second.indices, at_first, second.scope.frame(), shared_depth);
}

// Where two subscripts are `x / n` and `x % n` in both accesses, as flatten leaves them, the two values of
// `x` are equal.
void Distances::compare_dividends(const Exprs& a, const Exprs& b, const Frame& at_a, const Frame& at_b,
                                  int shared_depth) {
  std::vector<std::pair<Expr, Expr>> equal;
  for (size_t dim = 0; dim < a.size() && a.size() > 1; ++dim) {
    const SumView x(a[dim]);
    const SumView y(b[dim]);
    const bool alike = x.terms.size() == 1 && y.terms.size() == 1 && x.constant == y.constant &&
                       x.terms[0].factor == 1 && y.terms[0].factor == 1;
    if (alike && x.terms[0].atom.as<Apply>() != nullptr) equal.emplace_back(x.terms[0].atom, y.terms[0].atom);
  }
  const auto is_quotient_of = [](const Expr& expr, const Exprs& parts) {
    const Exprs* operands = operands_of(expr, Op::Div);
    return operands != nullptr && *operands == parts;
  };
  // The last subscripts have the finest digits, whose quotients come to light last.
  for (size_t k = 0; k < equal.size() && may_share_; ++k) {
    const Exprs* x = operands_of(equal[k].first, Op::Mod);
    const Exprs* y = operands_of(equal[k].second, Op::Mod);
    if (x == nullptr || y == nullptr || (*x)[1] != (*y)[1] || !is_shared((*x)[1], at_a, shared_depth) ||
        at_a.range_of((*x)[1]).lo < 1)
      continue;
    const auto whole = std::ranges::find_if(equal, [&](const auto& pair) {
      return is_quotient_of(pair.first, *x) && is_quotient_of(pair.second, *y);
    });
    if (whole == equal.end()) continue;
    *whole = std::pair((*x)[0], (*y)[0]);
    compare(whole->first, whole->second, at_a, at_b, shared_depth);
  }
}

std::optional<int64_t> Distances::along(Name loop) const {
  for (const Known& known : std::span(known_).first(count_)) {
    if (known.loop == loop) return known.distance;
  }
  return std::nullopt;
}

void Distances::learn(Name loop, int64_t distance) {
  if (const std::optional<int64_t> before = along(loop)) {
    may_share_ &= before == distance;
  } else if (count_ < capacity) {
    known_[count_++] = {loop, distance};
  }
}

// Reads the gap between the subscripts off like the digits of a number: the loop with the largest factor has
// a known distance if the others cannot make up for a different one. A term that only one subscript has
// widens the gap.
void Distances::compare(const Expr& a, const Expr& b, const Frame& at_a, const Frame& at_b,
                        int shared_depth) {
  const SumView x(a);
  const SumView y(b);
  std::array<Digit, capacity> storage;
  size_t count = 0;
  uint32_t matched = 0;  // among the terms of `y`
  IntervalSum gaps(x.constant);
  gaps.add(-1, {y.constant, y.constant});
  const bool plain = x.terms.size() <= capacity && y.terms.size() <= capacity &&
                     std::ranges::all_of(y.terms, is_small, &Term::factor);
  for (const Term& term : plain ? x.terms : std::span<const Term>()) {
    const auto twin = std::ranges::find(y.terms, term);
    const std::optional<Digit> digit =
        twin != y.terms.end() ? digit_for(term, at_a, at_b, shared_depth) : std::nullopt;
    if (digit && digit->reach == 0) learn(digit->loop, 0);
    if (digit && digit->reach > 0) storage[count++] = *digit;
    if (digit || (twin != y.terms.end() && is_shared(term.atom, at_a, shared_depth))) {
      matched |= 1U << (twin - y.terms.begin());
    } else {
      gaps.add(term.factor, at_a.range_of(term.atom));
    }
  }
  for (size_t k = 0; plain && k < y.terms.size(); ++k) {
    if (((matched >> k) & 1U) == 0) gaps.add(-y.terms[k].factor, at_b.range_of(y.terms[k].atom));
  }
  const Interval gap = gaps.result(Type::I64).value_or(Interval{});
  if (plain && is_small(gap.lo) && is_small(gap.hi)) read_digits(std::span(storage).first(count), gap);
  if (!may_share_ || (plain && gap.is_point())) return;
  const Interval p = at_a.range_of(a);
  const Interval q = at_b.range_of(b);
  may_share_ = p.lo <= q.hi && q.lo <= p.hi;
}

std::optional<Distances::Digit> Distances::digit_for(const Term& term, const Frame& at_a, const Frame& at_b,
                                                     int shared_depth) {
  const auto* var = term.atom.as<Var>();
  const Frame* frame = var != nullptr ? at_a.find(var->name) : nullptr;
  if (frame == nullptr || frame->depth <= shared_depth || frame->kind != Frame::Kind::Loop)
    return std::nullopt;
  if (!is_small(term.factor) || at_b.find(var->name) != frame) return std::nullopt;
  const bool narrow = is_small(frame->range.lo) && is_small(frame->range.hi);
  return Digit{var->name, term.factor, narrow ? frame->range.hi - frame->range.lo : any_width};
}

void Distances::read_digits(std::span<Digit> digits, Interval gap) {
  std::ranges::sort(digits, std::greater(), [](const Digit& digit) { return std::abs(digit.factor); });
  int64_t slack = 0;
  for (const Digit& digit : digits) slack += std::abs(digit.factor) * digit.reach;
  for (const Digit& digit : digits) {
    const int64_t scale = std::abs(digit.factor);
    slack -= scale * digit.reach;
    if (slack >= any_width) return;
    const int64_t lowest = std::max(-floor_div(slack - gap.lo, scale), -digit.reach);
    const int64_t highest = std::min(floor_div(gap.hi + slack, scale), digit.reach);
    may_share_ &= lowest <= highest;
    if (lowest != highest) return;
    learn(digit.loop, digit.factor > 0 ? lowest : -lowest);
    gap = {gap.lo - lowest * scale, gap.hi - lowest * scale};
  }
  may_share_ &= gap.lo <= 0 && gap.hi >= 0;
}

}  // namespace nestsmith
