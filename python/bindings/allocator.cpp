// The module's own new and delete: each thread keeps small blocks that it has freed, to use again.
//
// The program gains as much from mimalloc, but a module cannot replace the interpreter's allocator, and
// blocks pass both ways between this code and libstdc++. Here every block comes from malloc, so either side
// may free it.

#include <array>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

namespace nestsmith::python {
namespace {

class SpareBlocks {
 public:
  // Null if there is none.
  void* take(size_t bytes) {
    if (!has_list(bytes) || list_of(bytes) == nullptr) return nullptr;
    room_ += bytes;
    return std::exchange(list_of(bytes), list_of(bytes)->next);
  }

  bool keep(void* block, size_t bytes) {
    if (!has_list(bytes) || bytes > room_) return false;
    room_ -= bytes;
    list_of(bytes) = new (block) Link{list_of(bytes)};
    return true;
  }

  // A thread keeps nothing until it has arranged to free it, and nothing once it has done so.
  void open() {
    if (std::exchange(opened_, true)) return;
    struct Closer {
      SpareBlocks* blocks;
      ~Closer() { blocks->close(); }
    };
    thread_local const Closer closer{this};
    room_ = most_bytes;
  }

 private:
  struct Link {
    Link* next;
  };
  static constexpr size_t largest_block = 4096;
  static constexpr size_t most_bytes = size_t{4} << 20U;

  // A list holds one exact size, since nothing more is known of a block that other code allocated.
  static bool has_list(size_t bytes) { return bytes % sizeof(Link) == 0 && bytes - 1 < largest_block; }
  Link*& list_of(size_t bytes) { return lists_[bytes / sizeof(Link)]; }

  void close() {
    room_ = 0;
    for (Link*& list : lists_) {
      while (list != nullptr) std::free(std::exchange(list, list->next));
    }
  }

  std::array<Link*, largest_block / sizeof(Link) + 1> lists_{};
  size_t room_ = 0;
  bool opened_ = false;
};

constinit thread_local SpareBlocks spare_blocks;

}  // namespace
}  // namespace nestsmith::python

using nestsmith::python::spare_blocks;

void* operator new(size_t bytes) {
  if (void* block = spare_blocks.take(bytes)) return block;
  spare_blocks.open();
  void* block = std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block, size_t bytes) noexcept {
  if (block != nullptr && !spare_blocks.keep(block, bytes)) std::free(block);
}

void operator delete(void* block) noexcept { std::free(block); }
