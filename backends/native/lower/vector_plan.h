#pragma once
// What lowering must know of a `vector` loop before it starts on the body.

#include <nestsmith/ir/analysis/scope.h>
#include <nestsmith/ir/name_map.h>

namespace nestsmith::native {

// The operator that combines partial results of this compound store, if they may be combined in any order.
std::optional<Op> reordering_operator(const Store& store, Type element);

// Can iterations of this innermost loop run a second time to no effect? Then a last vector may overlap the
// one before it.
bool is_repeatable(const Loop& loop);

class VectorPlan {
 public:
  // `scope` is the place of the loop.
  VectorPlan(const Loop& loop, const Scope& scope);

  [[nodiscard]] const Loop& loop() const { return *loop_; }
  // False if lanes would disagree on an inner loop's bounds, or need too much memory each.
  [[nodiscard]] bool feasible() const { return feasible_; }
  // False only if all lanes agree on its value.
  [[nodiscard]] bool varies(const Expr& expr) const;
  // Do all its accesses walk down their buffers, in bounds? Then lanes in reverse order need no shuffles.
  [[nodiscard]] bool runs_backward() const { return runs_backward_; }
  // One store for each cell that can be kept in an accumulator until the loop ends.
  [[nodiscard]] const std::vector<const Store*>& reductions() const { return reductions_; }

 private:
  enum class Local : uint8_t { Uniform, Varying };

  void declare(Name name, bool varying);
  void consider_reduction(const Store& store, const Loop& loop, const Scope& scope);
  [[nodiscard]] bool all_walk_down(const Scope& scope) const;
  template <class Wanted>
  bool mentions_local(const Expr& expr, uint64_t bits, const Wanted& wanted) const;

  const Loop* loop_;
  NameMap<Local> locals_;
  uint64_t varying_bits_ = 0;
  bool feasible_ = true;
  bool runs_backward_ = false;
  int reductions_tried_ = 0;
  std::vector<const Store*> reductions_;
};

}  // namespace nestsmith::native
