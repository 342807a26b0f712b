#pragma once
// The integers modulo a prime just under 2^64, in which fingerprints live.

#include <nestsmith/ir/hash.h>

namespace nestsmith {

class PrimeField {
 public:
  // The key picks the prime, and seeds every hash. With a fixed prime p, `x * p` would pass for zero.
  explicit PrimeField(uint64_t key);

  [[nodiscard]] uint64_t prime() const { return prime_; }

  [[nodiscard]] uint64_t add(uint64_t a, uint64_t b) const {
    return a >= prime_ - b ? a - (prime_ - b) : a + b;
  }
  [[nodiscard]] uint64_t negate(uint64_t a) const { return a == 0 ? 0 : prime_ - a; }
  [[nodiscard]] uint64_t subtract(uint64_t a, uint64_t b) const { return add(a, negate(b)); }
  [[nodiscard]] uint64_t multiply(uint64_t a, uint64_t b) const {
    return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b % prime_);
  }

  [[nodiscard]] uint64_t of_integer(int64_t value) const {
    return static_cast<uint64_t>(value) + (value < 0 ? prime_ : 0);
  }
  // The fraction that a finite float stands for.
  [[nodiscard]] uint64_t of_real(double value) const;

  // An element that has nothing to do with any other.
  [[nodiscard]] uint64_t hash(uint64_t kind, uint64_t a, uint64_t b = 0, uint64_t c = 0) const {
    const uint64_t bits = hash_combine(hash_combine(hash_combine(key_ + kind, a), b), c);
    return bits < prime_ ? bits : bits - prime_;
  }

  // A hash that can be undone.
  [[nodiscard]] uint64_t shuffle(uint64_t kind, uint64_t a) const;
  [[nodiscard]] uint64_t unshuffle(uint64_t kind, uint64_t a) const;

  // An associative and commutative operation with that identity, which obeys no other law: addition, seen
  // through a shuffle.
  [[nodiscard]] uint64_t join(uint64_t kind, uint64_t identity, uint64_t a, uint64_t b) const {
    return unshuffle(kind, subtract(add(shuffle(kind, a), shuffle(kind, b)), shuffle(kind, identity)));
  }

 private:
  [[nodiscard]] uint64_t power(uint64_t base, uint64_t exponent) const;
  [[nodiscard]] bool is_prime() const;

  uint64_t key_;
  uint64_t prime_;
};

}  // namespace nestsmith
