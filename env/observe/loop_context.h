#pragma once
// What a walk over a kernel can tell at a glance: how subscripts move with the loops around them, and about
// how often those run. These are estimates for features, and prove nothing.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/name_map.h>

namespace nestsmith {

// How the address of an access changes from one iteration of a loop to the next.
enum class StrideClass : uint8_t { Invariant, Unit, Strided, Irregular };

// Sets of enclosing loops, with a bit for each depth.
struct Motion {
  uint64_t unit = 0;
  uint64_t strided = 0;
  uint64_t irregular = 0;

  [[nodiscard]] uint64_t any() const { return unit | strided | irregular; }
  [[nodiscard]] StrideClass along(int depth) const;
  Motion& operator|=(const Motion& other);
};

// Tell it of each loop and `let` in print order.
class LoopContext {
 public:
  explicit LoopContext(const KernelData& kernel);

  // `depth` is 0 for an outermost loop. Gives its trips in the middle iteration of the loops around it, or
  // nothing if they depend on data.
  std::optional<double> enter(const Loop& loop, int depth);
  void bind(const Let& let);

  [[nodiscard]] Motion motion_of(const Expr& expr) const;
  [[nodiscard]] Motion motion_of_cell(const Exprs& indices) const;

 private:
  struct Known {
    Motion motion;
    double typical = 0;
  };

  // NaN if it depends on data.
  [[nodiscard]] double typical_value(const Expr& expr) const;

  NameMap<Known> known_;
};

// What features assume of a loop whose bounds depend on data.
inline constexpr double assumed_trips = 16;

}  // namespace nestsmith
