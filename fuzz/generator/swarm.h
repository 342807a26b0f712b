#pragma once
// The features of one kernel. Each kernel favours a random subset (swarm testing): one rare construct often
// rules out most steps, so kernels that mixed them all would test few.

#include <nestsmith/fuzz/features.h>
#include <nestsmith/fuzz/generator/dice.h>

namespace nestsmith::generator {

// Every decision that depends on what is allowed goes through may(), which is asked last, when the feature is
// about to be used. So a kernel stays the same when any feature outside used() is switched off.
class Swarm {
 public:
  Swarm(Dice dice, Features allowed);

  // For what a motif is about, whether or not the kernel favours it.
  bool may(Feature feature);
  // For all else: at that percentage of places, in the kernels that favour it.
  bool sometimes(Dice at, Feature feature, uint64_t percent) {
    return favoured_.has(feature) && at[feature].percent(percent) && may(feature);
  }

  [[nodiscard]] bool favours(Feature feature) const { return favoured_.has(feature); }
  [[nodiscard]] Features used() const { return used_; }

 private:
  Features allowed_;
  Features favoured_ = Features::none();
  Features used_ = Features::none();
};

}  // namespace nestsmith::generator
