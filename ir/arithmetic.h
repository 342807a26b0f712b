#pragma once
// The language's total arithmetic on single values.

#include <nestsmith/ir/op.h>

#include <bit>
#include <concepts>
#include <limits>

namespace nestsmith {

// A value whose type is known from elsewhere. Integers are sign-extended, and a bool is 0 or 1.
struct Scalar {
  uint64_t bits = 0;

  template <class T>
  static constexpr Scalar of(T value) {
    if constexpr (std::same_as<T, float>) {
      return {std::bit_cast<uint32_t>(value)};
    } else if constexpr (std::same_as<T, double>) {
      return {std::bit_cast<uint64_t>(value)};
    } else {
      return {static_cast<uint64_t>(static_cast<int64_t>(value))};
    }
  }

  template <class T>
  [[nodiscard]] constexpr T as() const {
    if constexpr (std::same_as<T, float>) {
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    } else if constexpr (std::same_as<T, double>) {
      return std::bit_cast<double>(bits);
    } else {
      return static_cast<T>(bits);
    }
  }

  bool operator==(const Scalar&) const = default;
};

template <std::signed_integral T>
constexpr T floor_div(T a, T b) {
  if (b == 0) return 0;
  if (b == -1) return static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(a));
  return a / b - static_cast<T>(a % b != 0 && (a < 0) != (b < 0));
}

template <std::signed_integral T>
constexpr T floor_mod(T a, T b) {
  if (b == 0 || b == -1) return 0;
  const T rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

template <std::signed_integral To, std::floating_point From>
constexpr To saturate(From x) {
  constexpr To lowest = std::numeric_limits<To>::min();
  if (x <= static_cast<From>(lowest)) return lowest;
  if (x >= -static_cast<From>(lowest)) return std::numeric_limits<To>::max();
  return x > static_cast<From>(lowest) ? static_cast<To>(x) : 0;  // only NaN fails all three tests
}

// The value of `op`, which is not Cast, on operands of `type`. Operands beyond its arity are ignored.
Scalar evaluate(Op op, Type type, Scalar a, Scalar b = {}, Scalar c = {});

// A cast. Converting to a narrow type gives what a store and a load would.
Scalar convert(Scalar value, Type from, Type to);

}  // namespace nestsmith
