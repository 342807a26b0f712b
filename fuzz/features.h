#pragma once
// What random kernels may contain, and how they are drawn. docs/generator.md describes each feature.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nestsmith {

enum class Feature : uint8_t {
  // Constructs: one that is off appears in no generated kernel.
  Sizes,
  Starts,
  Triangles,
  DataBounds,
  Stencils,
  Strides,
  DivMod,
  Clamps,
  Gathers,
  InPlace,
  Reductions,
  Guards,
  Selects,
  Lets,
  Temporaries,
  Functions,
  Recursion,
  MixedTypes,
  LibraryMath,
  EdgeValues,
  Relaxed,
  Marks,
  Hints,
  Stages,
  // Skews: each makes some values more likely, anywhere in a kernel.
  Repeats,
  Constants,
  PowersOfTwo,
  OperatorFamilies,
  // Motifs: each part of a kernel follows one of these.
  FreeNests,
  Dependences,
  AdjacentLoops,
  Pipelines,
  Scratch,
  Accumulators,
  Identities,
  Reloads,
  Invariants,
  Feedback,
  Calls,
  Pressure,
  LongLoops,
  // Read by campaigns: some cases change a built-in or given kernel first.
  Mutations,
};

class Features {
 public:
  static constexpr Features none() { return Features(0); }
  static constexpr Features all() { return Features(bit(Feature::Mutations) * 2 - 1); }
  // Every feature.
  constexpr Features() : Features(all()) {}

  [[nodiscard]] constexpr bool has(Feature feature) const { return (bits_ & bit(feature)) != 0; }
  [[nodiscard]] constexpr Features with(Feature feature) const { return Features(bits_ | bit(feature)); }
  [[nodiscard]] constexpr Features without(Feature feature) const { return Features(bits_ & ~bit(feature)); }
  [[nodiscard]] constexpr bool has(Features others) const { return (others.bits_ & ~bits_) == 0; }
  [[nodiscard]] constexpr Features with(Features others) const { return Features(bits_ | others.bits_); }
  bool operator==(const Features&) const = default;

 private:
  constexpr explicit Features(uint64_t bits) : bits_(bits) {}
  static constexpr uint64_t bit(Feature feature) { return uint64_t{1} << static_cast<unsigned>(feature); }

  uint64_t bits_;
};

struct FeatureInfo {
  Feature feature;
  std::string_view name;
  std::string_view summary;
  Features needs = Features::none();  // without which it has no effect
};

// In the order of the enum.
std::span<const FeatureInfo> all_features();
const FeatureInfo& info(Feature feature);
std::vector<std::string_view> feature_names(Features features);

// "a,b" is only these and what they need, and "-a,-b" all but these; "all" and "none" stand alone.
// Throws Error.
Features parse_features(std::string_view text);

// A list that parse_features() reads as the same set.
std::string to_string(Features features);

}  // namespace nestsmith
