#pragma once
// What a caller gives for one argument of a kernel: an array that is used in place, or a number.

#include "bindings.h"

namespace nestsmith::python {

class Operand {
 public:
  Operand() = default;
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;
  ~Operand();

  // Raises TypeError or Error unless the kernel can use it as it is, apart from its extents. An array stays
  // alive, and cannot be resized, until this is destroyed.
  void bind(const Buffer& declared, nb::handle value);

  [[nodiscard]] bool is_bound() const { return object_.is_valid(); }
  [[nodiscard]] const nb::object& object() const { return object_; }
  // Empty for a scalar.
  [[nodiscard]] std::span<const int64_t> shape() const { return shape_; }
  [[nodiscard]] void* data() { return view_.obj != nullptr ? view_.buf : &number_; }
  [[nodiscard]] bool overlaps(const Operand& other) const;

 private:
  void check_array(const Buffer& declared) const;

  nb::object object_;
  Py_buffer view_{};
  std::span<const int64_t> shape_;
  Scalar number_;
};

}  // namespace nestsmith::python
