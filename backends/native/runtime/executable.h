#pragma once
// Machine code in memory that can run. Such memory is never writable at the same time.

#include <nestsmith/backends/native/runtime/pages.h>

#include <cstdint>
#include <span>

namespace nestsmith::native {

class Executable {
 public:
  explicit Executable(std::span<const uint8_t> image, size_t copies = 1);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  // Each copy starts on a page boundary.
  [[nodiscard]] std::byte* data(size_t copy = 0) const { return pages_.data() + copy * pitch_; }

 private:
  size_t pitch_;
  Pages pages_;
};

}  // namespace nestsmith::native
