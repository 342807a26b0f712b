#include <nestsmith/backends/native/runtime/pages.h>
#include <nestsmith/env/cost/arena.h>

#include <algorithm>
#include <cstring>

namespace nestsmith::cost {
namespace {

using native::Pages;

constexpr size_t arena_line_bytes = 64;
// The copies of the `inout` arguments leave most of the first-level cache to the kernel.
constexpr size_t most_copied_bytes = size_t{8} << 10U;
constexpr size_t most_slots = 32;
// A thread gives larger pages back after each measurement.
constexpr size_t most_kept_bytes = size_t{96} << 20U;
// Large arguments start this far apart within their pages, lest a load seem to depend on a recent store.
constexpr size_t page_skew = 13 * arena_line_bytes;

Pages& arena_pages() {
  thread_local Pages pages;
  return pages;
}

thread_local int page_keepers = 0;

void release_large_pages() {
  if (page_keepers == 0 && arena_pages().size() > most_kept_bytes) arena_pages() = Pages();
}

size_t in_whole_lines(size_t bytes) {
  return (bytes + arena_line_bytes - 1) / arena_line_bytes * arena_line_bytes;
}

size_t slots_for(const Kernel& kernel, const Arguments& inputs, Runs runs) {
  size_t copied = 0;
  for (size_t i = 0; i < kernel->arguments.size(); ++i) {
    if (kernel->arguments[i].role == Role::InOut) copied += in_whole_lines(inputs[i].bytes());
  }
  if (copied == 0 || runs == Runs::Long) return 1;
  return std::clamp<size_t>(most_copied_bytes / copied, 1, most_slots);
}

}  // namespace

// The first line holds the identity of the inputs, so that fresh pages and a forked child's have none.
Arena::Arena(const Kernel& kernel, const Arguments& inputs, uint64_t identity, WorkspaceNeed need, Runs runs)
    : identity_(identity),
      need_(need),
      arguments_(kernel->arguments.size()),
      slots_(slots_for(kernel, inputs, runs)) {
  const auto is_shared = [&](size_t slot, size_t argument) {
    return slot > 0 && kernel->arguments[argument].role != Role::InOut;
  };
  std::vector<size_t> offsets;
  offsets.reserve(slots_ * arguments_);
  size_t end = arena_line_bytes;
  for (size_t slot = 0; slot < slots_; ++slot) {
    for (size_t i = 0; i < arguments_; ++i) {
      if (is_shared(slot, i)) {
        offsets.push_back(offsets[i]);
        continue;
      }
      const size_t bytes = inputs[i].bytes();
      if (bytes >= Pages::page_bytes) end = Pages::rounded_up(end) + (i + 1) * page_skew % Pages::page_bytes;
      offsets.push_back(end);
      end += in_whole_lines(bytes);
    }
  }
  end = Pages::rounded_up(end);

  Pages& pages = arena_pages();
  if (const size_t bytes = end + need.stack_bytes + need.temporary_bytes; pages.size() < bytes) {
    pages = Pages();
    pages = Pages::huge(bytes);
  }
  memory_ = pages.data();
  workspace_ = memory_ + end;
  const bool in_place = std::exchange(*reinterpret_cast<uint64_t*>(memory_), 0) == identity && identity != 0;

  pointers_.reserve(offsets.size());
  for (size_t slot = 0; slot < slots_; ++slot) {
    for (size_t i = 0; i < arguments_; ++i) {
      void* const place = pointers_.emplace_back(memory_ + offsets[pointers_.size()]);
      const Tensor& cells = inputs[i];
      const Role role = kernel->arguments[i].role;
      if (role == Role::InOut) inouts_.push_back({place, &cells});
      if (!is_shared(slot, i) && !(role == Role::In && in_place))
        std::memcpy(place, cells.data(), cells.bytes());
    }
  }
}

Arena::~Arena() { release_large_pages(); }

KeptPages::KeptPages() { ++page_keepers; }

KeptPages::~KeptPages() {
  --page_keepers;
  release_large_pages();
}

void Arena::restore_inouts() const {
  for (const auto& [to, from] : inouts_) std::memcpy(to, from->data(), from->bytes());
}

// As a float this is NaN, which spreads.
void Arena::poison_temporaries() const {
  std::memset(workspace_ + need_.stack_bytes, 0xff, need_.temporary_bytes);
}

void Arena::keep_inputs() const { *reinterpret_cast<uint64_t*>(memory_) = identity_; }

}  // namespace nestsmith::cost
