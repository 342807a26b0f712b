#pragma once
// Random decisions that are keyed by their place. `at["left"]["op"].pick(ops)` depends on the seed and on
// that path alone, so no decision moves when another is added or left out. One Dice makes one decision: asked
// again, it gives the same bits.

#include <nestsmith/ir/random.h>

#include <initializer_list>
#include <type_traits>

namespace nestsmith::generator {

class Dice {
 public:
  struct Word {
    // NOLINTNEXTLINE(google-explicit-constructor): so that a literal is a key, hashed when it is compiled
    consteval Word(const char* text) : hash(hash_text(text)) {}
    uint64_t hash;
  };

  explicit Dice(uint64_t seed) : key_(seed) {}

  Dice operator[](Word word) const { return (*this)[word.hash]; }
  template <class Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  Dice operator[](Number number) const {
    return Dice(hash_combine(key_, static_cast<uint64_t>(number)));
  }

  [[nodiscard]] uint64_t bits() const { return Random(key_).next(); }
  [[nodiscard]] uint64_t below(uint64_t bound) const { return Random(key_).below(bound); }
  // Both ends are included.
  [[nodiscard]] int64_t between(int64_t lo, int64_t hi) const { return Random(key_).between(lo, hi); }
  [[nodiscard]] bool percent(uint64_t chance) const { return Random(key_).percent(chance); }

  template <class Range>
  [[nodiscard]] auto pick(const Range& choices) const {
    return Random(key_).pick(choices);
  }
  template <class Choice>
  [[nodiscard]] Choice pick(std::initializer_list<Choice> choices) const {
    return Random(key_).pick(choices);
  }
  template <class Range>
  void shuffle(Range& items) const {
    Random(key_).shuffle(items);
  }

 private:
  uint64_t key_;
};

}  // namespace nestsmith::generator
