#pragma once
// Machine code in memory that can run. Such memory is never writable at the same time.

#include <nestsmith/backends/native/runtime/pages.h>

#include <cstdint>
#include <span>

namespace nestsmith::native {

class Executable {
 public:
  explicit Executable(std::span<const uint8_t> image);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  // Starts on a page boundary.
  [[nodiscard]] std::byte* data() const { return pages_.data(); }

 private:
  Pages pages_;
};

}  // namespace nestsmith::native
