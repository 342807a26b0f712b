#pragma once
// Marks an innermost loop as a vector loop.

#include <nestsmith/transforms/outline.h>

namespace nestsmith {

// As many lanes as 64 bytes hold of the widest value in the loop. Index arithmetic does not count.
int default_lanes(const Loop& loop);

// Says at which widths a loop keeps its result.
class LaneCheck {
 public:
  LaneCheck(const Outline& outline, const Site& site);

  [[nodiscard]] Verdict verdict(int lanes) const;
  // 1 if even two lanes are too many.
  [[nodiscard]] int widest_up_to(int lanes) const;

 private:
  Loop loop_;
  Scope scope_;
};

// In a relaxed kernel, each float reduction into one cell first goes to partial results, one for each lane.
Block vectorized(const Outline& outline, const Site& site, int lanes);

}  // namespace nestsmith
