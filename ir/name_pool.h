#pragma once
// Hands out unique names: the second `i` is `i_2`, the third `i_3`.

#include <nestsmith/ir/name_map.h>

namespace nestsmith {

class NamePool {
 public:
  // Keeps a name from being made up, while leaving it for whoever asks for it.
  void reserve(Name name) { names_[name]; }
  [[nodiscard]] bool claimed(Name name) const;

  // `wanted` the first time, and after that `wanted` with the lowest free suffix.
  Name claim(Name wanted);

 private:
  NameMap<int> names_;  // the highest suffix tried, where the name itself is 1
};

// Is `name` the original with one or more `_N` suffixes?
bool is_copy_of(Name name, Name original);

// The label that a store gets from its position among all stores.
Name positional_label(size_t position);

}  // namespace nestsmith
