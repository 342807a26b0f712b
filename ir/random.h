#pragma once
// A counter-based generator with its own bounded draws, so that a seed means the same everywhere.
// Draw in separate statements: compilers differ in the order in which they evaluate arguments.

#include <nestsmith/ir/hash.h>

#include <iterator>
#include <utility>

namespace nestsmith {

class Random {
 public:
  explicit Random(uint64_t seed) : key_(scramble(seed)) {}

  // An independent stream, which does not depend on how much has been drawn from this one.
  [[nodiscard]] Random stream(uint64_t id) const { return Random(hash_combine(key_, id)); }

  uint64_t next() { return scramble(key_ + ++counter_ * 0x9e3779b97f4a7c15U); }

  uint64_t below(uint64_t bound) {
    return static_cast<uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64U);
  }

  // Both ends are included.
  int64_t between(int64_t lo, int64_t hi) {
    const auto first = static_cast<uint64_t>(lo);
    return static_cast<int64_t>(first + below(static_cast<uint64_t>(hi) - first + 1));
  }

  bool percent(uint64_t chance) { return below(100) < chance; }

  template <class Range>
  auto pick(const Range& choices) {
    return std::data(choices)[below(std::size(choices))];
  }

  template <class Range>
  void shuffle(Range& items) {
    for (size_t n = items.size(); n > 1; --n) std::swap(items[n - 1], items[below(n)]);
  }

 private:
  uint64_t key_;
  uint64_t counter_ = 0;
};

}  // namespace nestsmith
