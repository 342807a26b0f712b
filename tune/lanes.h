#pragma once
// Which loop around a leaf runs in vector lanes, and how many.

#include <nestsmith/tune/schedule.h>

namespace nestsmith::tuning {

// The choices about one leaf, which its copies share.
class LeafChoices {
 public:
  LeafChoices(Choices& choices, const LeafName& name)
      : choices_(choices), prefix_(original_of(name.label).str() + ' '), stake_(name.share) {}

  int64_t pick(const std::string& key, Options options) {
    return choices_.pick(prefix_ + key, std::move(options), stake_);
  }
  bool flip(const std::string& key, bool usual) { return choices_.flip(prefix_ + key, usual, stake_); }
  bool flip_shape(const std::string& key, bool usual) {
    return choices_.flip_shape(prefix_ + key, usual, stake_);
  }
  // A place in the leaf's chain, given the weight of each, and of none.
  std::optional<size_t> pick_loop(const std::string& key, const Leaf& leaf, std::span<const double> weights,
                                  double none);

 private:
  Choices& choices_;
  std::string prefix_;
  double stake_;
};

std::optional<size_t> pick_vector_loop(const Workbench& bench, const Leaf& leaf, LeafChoices& choices);

// The lanes in one register of the leaf's widest values.
int lanes_in_register(const Leaf& leaf, const Machine& machine);

// `usual` is in registers.
int64_t pick_lanes(const Leaf& leaf, const Machine& machine, LeafChoices& choices, int64_t usual);

// Up to this stride, lanes are shuffled out of whole vectors.
constexpr double longest_shuffled = 4;

// Do the lanes at that place load a row each, along which the innermost loop then walks?
bool transposes(const Leaf& leaf, size_t place);

// Does a loop of some length come back to the cells that this access loads?
bool is_reused(const Leaf& leaf, const Touch& touch);

// Would the lanes disagree on the bounds of a loop inside?
bool has_ragged_inside(const Outline& outline, const Site& loop);

}  // namespace nestsmith::tuning
