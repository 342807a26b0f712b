#pragma once
// The body of evaluate(), for callers that know the operator at compile time.

#include <nestsmith/ir/arithmetic.h>

#include <cmath>
#include <stdexcept>

// sleef.h declares these only to code that is itself compiled for FMA.
extern "C" {
float Sleef_finz_expf1_u10purecfma(float);
float Sleef_finz_logf1_u10purecfma(float);
float Sleef_finz_powf1_u10purecfma(float, float);
float Sleef_finz_sinf1_u10purecfma(float);
float Sleef_finz_cosf1_u10purecfma(float);
float Sleef_finz_tanhf1_u10purecfma(float);
double Sleef_finz_expd1_u10purecfma(double);
double Sleef_finz_logd1_u10purecfma(double);
double Sleef_finz_powd1_u10purecfma(double, double);
double Sleef_finz_sind1_u10purecfma(double);
double Sleef_finz_cosd1_u10purecfma(double);
double Sleef_finz_tanhd1_u10purecfma(double);
}

namespace nestsmith::detail {

template <class T>
Scalar evaluate_ordering(Op op, T a, T b) {
  switch (op) {
    case Op::Eq: return Scalar::of(a == b);
    case Op::Ne: return Scalar::of(a != b);
    case Op::Lt: return Scalar::of(a < b);
    case Op::Le: return Scalar::of(a <= b);
    case Op::Gt: return Scalar::of(a > b);
    case Op::Ge: return Scalar::of(a >= b);
    case Op::Min: return Scalar::of(a < b ? a : b);
    case Op::Max: return Scalar::of(a > b ? a : b);
    default: throw std::logic_error("an operator was applied to a type that it does not take");
  }
}

template <std::signed_integral T>
Scalar evaluate_integer(Op op, T a, T b) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto x = static_cast<Unsigned>(a);
  const auto y = static_cast<Unsigned>(b);
  const auto count = y % (8 * sizeof(T));
  const auto wrap = [](Unsigned value) { return Scalar::of(static_cast<T>(value)); };
  switch (op) {
    case Op::Add: return wrap(x + y);
    case Op::Sub: return wrap(x - y);
    case Op::Mul: return wrap(x * y);
    case Op::Div: return Scalar::of(floor_div(a, b));
    case Op::Mod: return Scalar::of(floor_mod(a, b));
    case Op::And:
    case Op::BitAnd: return wrap(x & y);
    case Op::Or:
    case Op::BitOr: return wrap(x | y);
    case Op::BitXor: return wrap(x ^ y);
    case Op::Shl: return wrap(x << count);
    case Op::Shr: return Scalar::of(a >> count);
    case Op::UShr: return wrap(x >> count);
    case Op::Neg: return wrap(0 - x);
    case Op::Not: return Scalar::of(a == 0);
    case Op::BitNot: return wrap(~x);
    case Op::Abs: return wrap(a < 0 ? 0 - x : x);
    default: return evaluate_ordering(op, a, b);
  }
}

template <std::floating_point T>
Scalar evaluate_float(Op op, T a, T b, T c) {
  const auto library = []([[maybe_unused]] auto* on_f32, [[maybe_unused]] auto* on_f64, auto... args) {
    if constexpr (std::same_as<T, float>) {
      return Scalar::of(on_f32(args...));
    } else {
      return Scalar::of(on_f64(args...));
    }
  };
  switch (op) {
    case Op::Add: return Scalar::of(a + b);
    case Op::Sub: return Scalar::of(a - b);
    case Op::Mul: return Scalar::of(a * b);
    case Op::Div: return Scalar::of(a / b);
    case Op::Neg: return Scalar::of(-a);
    case Op::Abs: return Scalar::of(std::fabs(a));
    case Op::Floor: return Scalar::of(std::floor(a));
    case Op::Sqrt: return Scalar::of(std::sqrt(a));
    case Op::Fma: return Scalar::of(std::fma(a, b, c));
    case Op::Exp: return library(Sleef_finz_expf1_u10purecfma, Sleef_finz_expd1_u10purecfma, a);
    case Op::Log: return library(Sleef_finz_logf1_u10purecfma, Sleef_finz_logd1_u10purecfma, a);
    case Op::Pow: return library(Sleef_finz_powf1_u10purecfma, Sleef_finz_powd1_u10purecfma, a, b);
    case Op::Sin: return library(Sleef_finz_sinf1_u10purecfma, Sleef_finz_sind1_u10purecfma, a);
    case Op::Cos: return library(Sleef_finz_cosf1_u10purecfma, Sleef_finz_cosd1_u10purecfma, a);
    case Op::Tanh: return library(Sleef_finz_tanhf1_u10purecfma, Sleef_finz_tanhd1_u10purecfma, a);
    default: return evaluate_ordering(op, a, b);
  }
}

inline Scalar evaluate_inline(Op op, Type type, Scalar a, Scalar b, Scalar c) {
  if (op == Op::Select) return a.bits != 0 ? b : c;
  switch (type) {
    case Type::F32: return evaluate_float(op, a.as<float>(), b.as<float>(), c.as<float>());
    case Type::F64: return evaluate_float(op, a.as<double>(), b.as<double>(), c.as<double>());
    case Type::I64: return evaluate_integer(op, a.as<int64_t>(), b.as<int64_t>());
    default: return evaluate_integer(op, a.as<int32_t>(), b.as<int32_t>());
  }
}

}  // namespace nestsmith::detail
