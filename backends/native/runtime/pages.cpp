#include <fmt/core.h>
#include <nestsmith/backends/native/runtime/pages.h>
#include <nestsmith/ir/error.h>
#include <sys/mman.h>

#include <cerrno>
#include <system_error>

namespace nestsmith::native {

Pages::Pages(size_t bytes) : size_(rounded_up(bytes)) {
  void* const data = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) {
    throw Error(
        fmt::format("cannot get {} bytes of memory: {}", size_, std::generic_category().message(errno)));
  }
  data_ = static_cast<std::byte*>(data);
}

Pages Pages::huge(size_t bytes) {
  const size_t wanted = (bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
  Pages pages(wanted + huge_page_bytes);
  const size_t before = (0 - reinterpret_cast<uintptr_t>(pages.data_)) % huge_page_bytes;
  if (before > 0) munmap(pages.data_, before);
  munmap(pages.data_ + before + wanted, huge_page_bytes - before);
  pages.data_ += before;
  pages.size_ = wanted;
  // Only advice: a system without huge pages gives small ones.
  madvise(pages.data_, wanted, MADV_HUGEPAGE);
  // Otherwise a fork would break the parent's huge pages up, when it next wrote to them.
  madvise(pages.data_, wanted, MADV_WIPEONFORK);
  return pages;
}

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Pages::~Pages() {
  if (data_ != nullptr) munmap(data_, size_);
}

void Pages::make_writable() { protect(PROT_READ | PROT_WRITE); }
void Pages::make_executable() { protect(PROT_READ | PROT_EXEC); }

void Pages::protect(int rights) {
  if (mprotect(data_, size_, rights) != 0) {
    throw Error(
        fmt::format("cannot set the rights of native code: {}", std::generic_category().message(errno)));
  }
}

}  // namespace nestsmith::native
