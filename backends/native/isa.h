#pragma once
// The instruction sets that the native back end writes code for.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace nestsmith {

enum class Isa : uint8_t { Avx2, Avx512 };

inline constexpr std::array all_isas = {Isa::Avx2, Isa::Avx512};

constexpr std::string_view name_of(Isa isa) { return isa == Isa::Avx2 ? "avx2" : "avx512"; }

// Those that this processor can run, the best last. Empty on a processor that has neither.
std::span<const Isa> supported_isas();
inline bool is_supported(Isa isa) { return static_cast<size_t>(isa) < supported_isas().size(); }

// The one that the environment variable NESTSMITH_ISA names, or else the best.
// Throws Error if there is none, or if the one named is unknown or not supported.
Isa default_isa();

}  // namespace nestsmith
