// The addresses of SLEEF's functions. sleef.h declares each only to code that is compiled for its instruction
// set, and C++ never calls them here, so they are declared as bare symbols.

#include <nestsmith/backends/native/x86/target.h>

#include <limits>

namespace nestsmith::native {

#ifdef __x86_64__

// clang-format off
#define NESTSMITH_SLEEF_FORMS(X, name)                                                    \
  X(name##f1_u10purecfma) X(name##d1_u10purecfma) X(name##f8_u10avx2) X(name##d4_u10avx2) \
  X(name##f16_u10avx512f) X(name##d8_u10avx512f)
// In the order of Op.
#define NESTSMITH_SLEEF_FUNCTIONS(X)                                                        \
  NESTSMITH_SLEEF_FORMS(X, exp) NESTSMITH_SLEEF_FORMS(X, log) NESTSMITH_SLEEF_FORMS(X, pow) \
  NESTSMITH_SLEEF_FORMS(X, sin) NESTSMITH_SLEEF_FORMS(X, cos) NESTSMITH_SLEEF_FORMS(X, tanh)
// clang-format on
#define NESTSMITH_SLEEF_DECLARATION(name) void sleef_##name() __asm__("Sleef_finz_" #name);
#define NESTSMITH_SLEEF_ADDRESS(name) sleef_##name,

NESTSMITH_SLEEF_FUNCTIONS(NESTSMITH_SLEEF_DECLARATION)

uintptr_t library_function(Op op, Type type, std::optional<Isa> isa) {
  static constexpr std::array functions = {NESTSMITH_SLEEF_FUNCTIONS(NESTSMITH_SLEEF_ADDRESS)};
  const size_t function = static_cast<size_t>(op) - static_cast<size_t>(Op::Exp);
  const size_t form = isa ? 1 + static_cast<size_t>(*isa) : 0;
  return reinterpret_cast<uintptr_t>(functions.at(function * 6 + form * 2 + (type == Type::F64 ? 1 : 0)));
}

#else

// Code never runs here, but it is still sized and modelled, so this is as wide as a real address.
uintptr_t library_function(Op /*op*/, Type /*type*/, std::optional<Isa> /*isa*/) {
  return std::numeric_limits<uintptr_t>::max() / 2;
}

#endif

}  // namespace nestsmith::native
