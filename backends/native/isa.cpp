#include <fmt/core.h>
#include <nestsmith/backends/native/isa.h>
#include <nestsmith/ir/error.h>

#include <cstdlib>

namespace nestsmith {

Isa default_isa() {
  const std::span<const Isa> supported = supported_isas();
  if (supported.empty()) throw Error("native code needs a processor with AVX2 or AVX-512");
  const char* const wanted = std::getenv("NESTSMITH_ISA");
  if (wanted == nullptr || *wanted == '\0') return supported.back();
  std::string names;
  for (const Isa isa : supported) {
    if (name_of(isa) == wanted) return isa;
    names += fmt::format("{}{}", names.empty() ? "" : " and ", name_of(isa));
  }
  throw Error(fmt::format("NESTSMITH_ISA is '{}', but this processor supports only {}", wanted, names));
}

}  // namespace nestsmith
