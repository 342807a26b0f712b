#pragma once
// The cells of a kernel's arguments.

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// Row-major cells that start as zeros, on a 64-byte boundary.
class Tensor {
 public:
  Tensor(Type type, std::vector<int64_t> shape);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] const std::vector<int64_t>& shape() const { return shape_; }
  [[nodiscard]] int64_t cells() const { return cells_; }
  [[nodiscard]] size_t bytes() const { return static_cast<size_t>(cells_) * bytes_of(type_); }
  [[nodiscard]] void* data() { return lines_.data(); }
  [[nodiscard]] const void* data() const { return lines_.data(); }
  template <class T>
  [[nodiscard]] std::span<T> view() {
    return {static_cast<T*>(data()), static_cast<size_t>(cells_)};
  }

  // As a load and a store would: narrow cells widen to i32, and are truncated.
  [[nodiscard]] Scalar get(int64_t cell) const;
  void set(int64_t cell, Scalar value);

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  Type type_;
  std::vector<int64_t> shape_;
  int64_t cells_;
  std::vector<Line> lines_;
};

// One tensor for each of a kernel's arguments, in order.
using Arguments = std::vector<Tensor>;

std::vector<void*> pointers_to(Arguments& arguments);

// Seeded values for `in` and `inout`, with integers that serve as subscripts or bounds drawn in range, and
// zeros for `out`.
Arguments seeded_arguments(const Kernel& kernel, uint64_t seed);

// The first of `cells` cells whose bits differ, with all NaNs counted as equal.
std::optional<int64_t> first_difference(Type type, const void* a, const void* b, int64_t cells);

}  // namespace nestsmith
