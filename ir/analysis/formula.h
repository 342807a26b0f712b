#pragma once
// Systems of linear constraints over numbered integer variables: what the solvers decide.

#include <cstdint>
#include <span>
#include <vector>

namespace nestsmith {

struct Affine {
  struct Entry {
    int variable;
    int64_t factor;
    bool operator==(const Entry&) const = default;
  };

  std::vector<Entry> entries;  // by variable, with no zero factor
  int64_t constant = 0;
  bool overflowed = false;  // a number did not fit, so the rest means nothing

  static Affine number(int64_t value) { return {{}, value}; }
  static Affine variable(int index) { return {{{index, 1}}}; }

  [[nodiscard]] bool is_number() const { return entries.empty() && !overflowed; }
  [[nodiscard]] __int128_t at(std::span<const int64_t> point) const;

  Affine& add(const Affine& other, int64_t factor = 1);
  Affine& add(int64_t number);
  bool operator==(const Affine&) const = default;
};

inline Affine operator+(Affine a, const Affine& b) { return std::move(a.add(b)); }
inline Affine operator-(Affine a, const Affine& b) { return std::move(a.add(b, -1)); }
inline Affine operator+(Affine a, int64_t b) { return std::move(a.add(b)); }
inline Affine operator*(const Affine& a, int64_t b) { return std::move(Affine().add(a, b)); }

// All of its parts hold. With none, it is true.
struct Formula {
  std::vector<Affine> zero;
  std::vector<Affine> nonnegative;
  // One alternative of each holds. The solver looks at a choice only once it has a point that breaks it, so a
  // choice of one is the cheap way to state what rarely matters.
  std::vector<std::vector<Formula>> choices;

  Formula& equal(Affine a, const Affine& b);
  Formula& at_most(const Affine& a, Affine b);
  Formula& less(const Affine& a, Affine b) { return at_most(a, std::move(b.add(-1))); }
  Formula& one_of(std::vector<Formula> alternatives);
  Formula& also(Formula other);

  [[nodiscard]] bool holds_at(std::span<const int64_t> point) const;
};

// Some formulas, moved into a list.
template <class... Formulas>
std::vector<Formula> alternatives(Formulas&&... each) {
  std::vector<Formula> list;
  list.reserve(sizeof...(each));
  (list.push_back(std::move(each)),
   ...);  // NOLINT(bugprone-move-forwarding-reference): chained calls give lvalues
  return list;
}

// a comes before b in dictionary order.
Formula lexically_less(std::span<const Affine> a, std::span<const Affine> b);

}  // namespace nestsmith
