#pragma once
// Private pages from the operating system.

#include <cstddef>
#include <utility>

namespace nestsmith::native {

class Pages {
 public:
  Pages() = default;
  // Writable, and backed only once touched. Throws Error if the system refuses.
  explicit Pages(size_t bytes);
  Pages(Pages&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }

  // Each takes away the other right.
  void make_writable();
  void make_executable();

  // Starts on a boundary of huge_page_bytes, and asks for such pages. A forked child finds it all zeros.
  static Pages huge(size_t bytes);
  static constexpr size_t huge_page_bytes = size_t{2} << 20U;

  // Native code runs only on x86-64, whose pages are all multiples of this.
  static constexpr size_t page_bytes = 4096;
  static constexpr size_t rounded_up(size_t bytes) {
    return (bytes + page_bytes - 1) / page_bytes * page_bytes;
  }

 private:
  void protect(int rights);

  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace nestsmith::native
