#pragma once
// All of a kernel's arguments in one block, with guard zones around each. A run starts from a copy of it, and
// one comparison then covers outputs, inputs and stray writes.

#include <nestsmith/ir/run/tensor.h>

namespace nestsmith::fuzz {

struct WrongCell {
  size_t argument;
  int64_t index;  // row-major
  Type type;      // once loaded
  Scalar got, expected;
  std::string name;  // "B[1, 2]"
};

// "B[1, 2]", from a row-major index.
std::string cell_name(Name buffer, std::span<const int64_t> shape, int64_t cell);

struct Difference {
  bool stray = false;  // in a guard zone or an `in` argument
  std::string text;
  std::optional<WrongCell> cell;  // unless it is in a guard zone
};

// May this cell differ? It has no name yet.
using Excuse = std::function<bool(const WrongCell&)>;

class Memory {
 public:
  // The seed fills the guard zones, and picks each argument's alignment.
  Memory(const Kernel& kernel, const Arguments& arguments, uint64_t seed);

  [[nodiscard]] std::vector<void*> pointers();
  [[nodiscard]] size_t bytes() const { return block_.bytes(); }

  // `expected` is a copy of the same memory. A stray write is reported before a wrong value, and all NaNs are
  // equal.
  [[nodiscard]] std::optional<Difference> difference_from(const Memory& expected,
                                                          const Excuse& excuse = {}) const;

 private:
  struct Region {
    Buffer buffer;
    std::vector<int64_t> shape;
    size_t begin, end;  // in bytes
  };
  using Layout = std::vector<Region>;

  static Layout lay_out(const Kernel& kernel, const Arguments& arguments, uint64_t seed);
  [[nodiscard]] const std::byte* at(size_t offset) const;
  [[nodiscard]] std::optional<Difference> guard_difference(const Memory& expected) const;
  [[nodiscard]] std::optional<Difference> cell_difference(size_t argument, const Memory& expected,
                                                          const Excuse& excuse) const;

  std::shared_ptr<const Layout> layout_;
  Tensor block_;
};

}  // namespace nestsmith::fuzz
