#pragma once
// Hashing that gives the same value in every run and on every machine.

#include <cstdint>
#include <string_view>

namespace nestsmith {

// A bijection in which every input bit affects every output bit (the SplitMix64 finalizer).
constexpr uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

constexpr uint64_t hash_combine(uint64_t seed, uint64_t value) {
  return scramble(seed * 0x9e3779b97f4a7c15U + value + 1);
}

constexpr uint64_t hash_text(std::string_view text) {
  uint64_t hash = text.size();
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
  return scramble(hash);
}

}  // namespace nestsmith
