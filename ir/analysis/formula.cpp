#include <nestsmith/ir/analysis/formula.h>

#include <algorithm>

namespace nestsmith {

__int128_t Affine::at(std::span<const int64_t> point) const {
  __int128_t total = constant;
  for (const Entry& entry : entries) total += __int128_t{entry.factor} * point[entry.variable];
  return total;
}

Affine& Affine::add(const Affine& other, int64_t factor) {
  const auto accumulate = [&](int64_t& total, int64_t amount) {
    overflowed |=
        __builtin_mul_overflow(amount, factor, &amount) || __builtin_add_overflow(total, amount, &total);
  };
  overflowed |= other.overflowed;
  accumulate(constant, other.constant);
  auto place = entries.begin();
  for (const Entry& entry : other.entries) {
    while (place != entries.end() && place->variable < entry.variable) ++place;
    if (place == entries.end() || place->variable != entry.variable) {
      if (entries.capacity() == 0) {
        entries.reserve(4);
        place = entries.begin();
      }
      place = entries.insert(place, {entry.variable, 0});
    }
    accumulate(place->factor, entry.factor);
    if (place->factor == 0) place = entries.erase(place);
  }
  return *this;
}

Affine& Affine::add(int64_t number) {
  overflowed |= __builtin_add_overflow(constant, number, &constant);
  return *this;
}

Formula& Formula::equal(Affine a, const Affine& b) {
  zero.push_back(std::move(a.add(b, -1)));
  return *this;
}

Formula& Formula::at_most(const Affine& a, Affine b) {
  nonnegative.push_back(std::move(b.add(a, -1)));
  return *this;
}

Formula& Formula::one_of(std::vector<Formula> alternatives) {
  choices.push_back(std::move(alternatives));
  return *this;
}

Formula& Formula::also(Formula other) {
  std::ranges::move(other.zero, std::back_inserter(zero));
  std::ranges::move(other.nonnegative, std::back_inserter(nonnegative));
  std::ranges::move(other.choices, std::back_inserter(choices));
  return *this;
}

bool Formula::holds_at(std::span<const int64_t> point) const {
  const auto holds = [&](const Formula& alternative) { return alternative.holds_at(point); };
  return std::ranges::all_of(zero, [&](const Affine& a) { return !a.overflowed && a.at(point) == 0; }) &&
         std::ranges::all_of(nonnegative,
                             [&](const Affine& a) { return !a.overflowed && a.at(point) >= 0; }) &&
         std::ranges::all_of(choices, [&](const auto& choice) { return std::ranges::any_of(choice, holds); });
}

Formula lexically_less(std::span<const Affine> a, std::span<const Affine> b) {
  Formula result;
  if (a.empty()) return std::move(result.one_of({}));
  if (a.size() == 1) return std::move(result.less(a[0], b[0]));
  result.at_most(a[0], b[0]);
  return std::move(result.one_of(alternatives(Formula().less(a[0], b[0]),
                                              lexically_less(a.subspan(1), b.subspan(1)).equal(a[0], b[0]))));
}

}  // namespace nestsmith
