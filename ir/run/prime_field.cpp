#include <nestsmith/ir/run/prime_field.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace nestsmith {
namespace {

constexpr uint64_t unscramble(uint64_t x) {
  x = (x ^ (x >> 31U) ^ (x >> 62U)) * 0x319642b2d24d8ec3U;
  x = (x ^ (x >> 27U) ^ (x >> 54U)) * 0x96de1b173f119089U;
  return x ^ (x >> 30U) ^ (x >> 60U);
}
static_assert(unscramble(scramble(0xfedcba9876543210U)) == 0xfedcba9876543210U);

}  // namespace

PrimeField::PrimeField(uint64_t key) : key_(scramble(key)), prime_(~(key_ >> 12U) | 1U) {
  while (!is_prime()) prime_ -= 2;
}

uint64_t PrimeField::power(uint64_t base, uint64_t exponent) const {
  uint64_t result = 1;
  for (; exponent != 0; exponent >>= 1U, base = multiply(base, base)) {
    if ((exponent & 1U) != 0) result = multiply(result, base);
  }
  return result;
}

// Miller-Rabin, which these bases make exact for 64 bits.
bool PrimeField::is_prime() const {
  constexpr std::array<uint64_t, 12> bases = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
  const int twos = std::countr_zero(prime_ - 1);
  return std::ranges::all_of(bases, [&](uint64_t base) {
    uint64_t x = power(base, (prime_ - 1) >> static_cast<unsigned>(twos));
    if (x == 1) return true;
    for (int squarings = 1; squarings < twos && x != prime_ - 1; ++squarings) x = multiply(x, x);
    return x == prime_ - 1;
  });
}

uint64_t PrimeField::of_real(double value) const {
  if (value == 0) return 0;
  int exponent = 0;
  const auto digits = static_cast<int64_t>(std::ldexp(std::frexp(value, &exponent), 53));
  const int zeros = std::countr_zero(static_cast<uint64_t>(digits));
  exponent += zeros - 53;
  const uint64_t half = prime_ / 2 + 1;
  return multiply(of_integer(digits >> zeros), power(exponent < 0 ? half : 2, std::abs(exponent)));
}

// Both go round again in the rare case that they land past the prime, which keeps them inverses.
uint64_t PrimeField::shuffle(uint64_t kind, uint64_t a) const {
  const uint64_t key = scramble(key_ + kind);
  do {
    a = scramble(a ^ key);
  } while (a >= prime_);
  return a;
}

uint64_t PrimeField::unshuffle(uint64_t kind, uint64_t a) const {
  const uint64_t key = scramble(key_ + kind);
  do {
    a = unscramble(a) ^ key;
  } while (a >= prime_);
  return a;
}

}  // namespace nestsmith
