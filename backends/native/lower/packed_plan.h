#pragma once
// The body of a vector loop over narrow cells, as arithmetic on lanes of 8 or 16 bits. A lane holds the low
// bits of its value. That is all that sums, products and stores need; every other operator needs operands
// whose ranges fit in a lane.

#include <nestsmith/backends/native/lower/vector_plan.h>

namespace nestsmith::native {

struct PackedNode {
  enum class Kind : uint8_t { Uniform, Load, Apply, Store, UniformLet };

  Kind kind;
  Scope scope;
  const Stmt* stmt;
  Expr expr;  // of a Uniform or a Load
  Op op = Op::Add;
  std::array<size_t, 3> operands{};
  Interval range;
  int stride = 1;  // of a Load; 0 means that each cell serves two lanes
};

struct PackedPlan {
  std::vector<PackedNode> nodes;  // each after its operands
  int lane_bytes = 1;

  [[nodiscard]] bool halves_an_index() const;
};

// Nothing if the loop does not suit. `inside` is the scope of its body. With `may_shuffle`, loaded bytes may
// be up to four apart, or serve two lanes each.
std::optional<PackedPlan> plan_packing(const VectorPlan& plan, const Scope& inside, bool may_shuffle);

// x / divisor is (x * multiplier) >> (16 + shift).
struct Reciprocal {
  int64_t multiplier;
  int shift;
};

// One that is right from 0 to `most`, if there is one.
std::optional<Reciprocal> reciprocal_of(int64_t divisor, int64_t most);

}  // namespace nestsmith::native
