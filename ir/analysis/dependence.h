#pragma once
// Legality is one question: can two accesses touch one cell, in an order that a change would reverse?

#include <nestsmith/ir/analysis/distances.h>
#include <nestsmith/ir/analysis/encoder.h>

namespace nestsmith {

// One execution of each of two accesses.
struct AccessPair {
  const Access& first;
  const Access& second;
  Encoder& encoder;
  int first_number = 0;
  int second_number = 1;

  [[nodiscard]] Instance first_instance() const { return {&first.scope.frame(), first_number}; }
  [[nodiscard]] Instance second_instance() const { return {&second.scope.frame(), second_number}; }
  [[nodiscard]] Affine at_first(Name loop) const { return encoder.value(loop, first_instance()); }
  [[nodiscard]] Affine at_second(Name loop) const { return encoder.value(loop, second_instance()); }
  // The first's keys come before the second's, in dictionary order; or after, with `backward`.
  [[nodiscard]] Formula ordered_by(const Exprs& keys, bool backward = false) const;
  // The second and a new execution of `third`, which is required to happen, after the second.
  [[nodiscard]] AccessPair followed_by(const Access& third, const Scope& region) const;
  // The second's subscript less the first's.
  [[nodiscard]] Affine gap(size_t dim) const;
  [[nodiscard]] Formula same_cell() const;
  // The first's iteration of the loop comes before the second's, in one group of `count`: any, or a whole
  // one.
  [[nodiscard]] Formula in_one_group(const Loop& loop, int64_t count, bool whole = false) const;
  // The first runs before the second, in the region as it stands.
  [[nodiscard]] Formula in_program_order(const Scope& region) const;
};

// A change to the order in which a region's accesses run.
struct Reordering {
  // False if no execution of `first` before one of `second` can be moved after it. A quick test that may say
  // true.
  std::function<bool(const Access& first, const Access& second, const Distances&)> may_reverse;
  // Holds if `first` runs before `second` now, and would not afterwards.
  std::function<Formula(const AccessPair&)> reverses;
  // May the stores of a reduction pass one another?
  bool reductions_commute = true;
  // Without a witness, the first pair that cannot be ruled out with moderate effort is the answer.
  bool wants_witness = true;
  // False for a pair that its places alone rule out. It may be empty.
  std::function<bool(const Access& first, const Access& second)> concerns;
};

struct Conflict {
  Access first, second;
  bool certain;  // or else there may be no run in which they meet
  // If it is certain, a witness: the indices of the loops around each access, and the kernel's sizes.
  std::vector<Size> first_at, second_at, sizes;

  // "s0 writes M[i, j] at (i=1, j=1), and s0 reads it as M[i - 1, j + 1] at (i=2, j=0)"
  [[nodiscard]] std::string describe() const;
  // The witness's index at the second access, less that at the first.
  [[nodiscard]] std::optional<int64_t> distance(Name loop) const;
};

// A pair that the reordering would reverse, in one execution of the region that starts at `region`, at some
// allowed sizes. A certain conflict is preferred.
std::optional<Conflict> find_conflict(const Accesses& accesses, const Scope& region,
                                      const Reordering& reordering);

// Can the reordering reverse this one pair? Quicker, as it looks for no witness and may give up with a yes.
bool may_be_reversed(const Access& first, const Access& second, const Scope& region,
                     const Reordering& reordering);

// May these two stores, which update one buffer, run in either order?
bool updates_commute(Op a, Op b, Type element, bool relaxed);

// Every pair in which the first runs before the second, of the kinds that `wanted` picks.
Reordering any_order_of(const Scope& region, std::function<bool(const Access&, const Access&)> wanted);

// Going by their places alone, can an execution of `first` come before one of `second`?
bool may_precede(const Access& first, const Access& second, const Scope& region);

// Can `read` come after `write`, at the same cell?
bool may_flow(const Access& write, const Access& read, const Scope& region);

// Every dependence that the loop carries.
Reordering carried_by(Name loop);

}  // namespace nestsmith
