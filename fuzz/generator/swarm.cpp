#include <nestsmith/fuzz/generator/swarm.h>

namespace nestsmith::generator {
namespace {

// How often a feature is favoured, as a percentage of how often most are.
uint64_t popularity(Feature feature) {
  switch (feature) {
    // Most steps on storage and on reductions need these.
    case Feature::Temporaries:
    case Feature::Reductions:
    case Feature::Stencils: return 140;
    // These make subscripts and bounds hard to reason about, and so rule out the most steps.
    case Feature::Gathers:
    case Feature::DataBounds:
    case Feature::DivMod: return 65;
    default: return 100;
  }
}

}  // namespace

Swarm::Swarm(Dice dice, Features allowed) : allowed_(allowed) {
  const auto density = dice["density"].pick<uint64_t>({20, 40, 50, 65});
  for (const FeatureInfo& entry : all_features()) {
    if (dice[entry.feature].percent(density * popularity(entry.feature) / 100))
      favoured_ = favoured_.with(entry.feature);
  }
}

bool Swarm::may(Feature feature) {
  const Features wanted = info(feature).needs.with(feature);
  if (!allowed_.has(wanted)) return false;
  used_ = used_.with(wanted);
  return true;
}

}  // namespace nestsmith::generator
