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

// Where the subscripts differ by a constant, reads that constant off like the digits of a number: the term
// with the largest factor has a known distance if the others cannot make up for a different one.
void Distances::compare(const Expr& a, const Expr& b, const Frame& at_a, const Frame& at_b,
                        int shared_depth) {
  const SumView x(a);
  const SumView y(b);
  if (!std::ranges::equal(x.terms, y.terms) || x.terms.size() > capacity || !is_small(x.constant) ||
      !is_small(y.constant)) {
    const Interval p = at_a.range_of(a);
    const Interval q = at_b.range_of(b);
    may_share_ &= p.lo <= q.hi && q.lo <= p.hi;
    return;
  }

  struct Digit {
    Name loop;
    int64_t factor;
    int64_t reach;  // how far apart the two indices can be
  };
  std::array<Digit, capacity> storage;
  size_t count = 0;
  int64_t slack = 0;
  for (const Term& term : x.terms) {
    const auto* var = term.atom.as<Var>();
    const Frame* frame = var != nullptr ? at_a.find(var->name) : nullptr;
    if (frame == nullptr || frame->depth <= shared_depth || frame->kind != Frame::Kind::Loop) {
      if (is_shared(term.atom, at_a, shared_depth)) continue;
      return;
    }
    if (!is_small(term.factor) || at_b.find(var->name) != frame) return;
    const bool narrow = is_small(frame->range.lo) && is_small(frame->range.hi);
    storage[count] = {var->name, term.factor, narrow ? frame->range.hi - frame->range.lo : any_width};
    slack += std::abs(term.factor) * storage[count++].reach;
  }
  const std::span digits = std::span(storage).first(count);
  std::ranges::sort(digits, std::greater(), [](const Digit& digit) { return std::abs(digit.factor); });

  int64_t gap = x.constant - y.constant;
  for (const Digit& digit : digits) {
    const int64_t scale = std::abs(digit.factor);
    slack -= scale * digit.reach;
    if (slack >= any_width) return;
    const int64_t lowest = std::max(-floor_div(slack - gap, scale), -digit.reach);
    const int64_t highest = std::min(floor_div(gap + slack, scale), digit.reach);
    may_share_ &= lowest <= highest;
    if (lowest != highest) return;
    learn(digit.loop, digit.factor > 0 ? lowest : -lowest);
    gap -= lowest * scale;
  }
  may_share_ &= gap == 0;
}

}  // namespace nestsmith
