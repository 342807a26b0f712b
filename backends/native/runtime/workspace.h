#pragma once
// The memory of one run, in which each thread has a part. Generated code keeps a pointer to its part's
// header. Its stack grows down from there, so it takes nothing from the caller's; above the header are call
// arguments, the entry point's inputs and temporaries.

#include <nestsmith/backends/native/runtime/pages.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace nestsmith::native {

class Team;

// What generated code records for the message of a fault.
struct FaultDetails {
  uint64_t calling_site;  // the fault site of the kernel's statement whose call is running
  // After a failed check: the lanes in which it failed, and the values that were checked.
  uint64_t failed_lanes;
  std::array<std::byte, 128> checked_values;
};

struct alignas(64) WorkspaceHeader {
  void* caller_stack;
  uint64_t budget;
  // Runs a threaded loop, and gives what an entry point would.
  uint32_t (*launch)(WorkspaceHeader*, uint32_t loop);
  Team* team;
  FaultDetails details;

  // The eight-byte cells that start that many bytes into the part.
  uint64_t* cells_at(int64_t offset) { return reinterpret_cast<uint64_t*>(this) + offset / 8; }
};

// Gives 0, or one more than the fault site that stopped the run.
using EntryPoint = uint32_t (*)(WorkspaceHeader*);

struct WorkspaceShape {
  size_t stack_bytes = 0;  // in each part
  // From the header up.
  size_t body_bytes = 0;
  size_t share_bytes = 0;
  size_t shares = 0;  // the parts beside the body's, for threads

  // For library functions, and for signal handlers, which run on whatever stack is current.
  static constexpr size_t spare_stack_bytes = size_t{256} << 10U;

  [[nodiscard]] size_t bytes_below_header() const {
    return Pages::rounded_up(stack_bytes + spare_stack_bytes);
  }
  [[nodiscard]] size_t share_pitch() const { return bytes_below_header() + Pages::rounded_up(share_bytes); }
  [[nodiscard]] size_t bytes() const { return shares * share_pitch() + bytes_below_header() + body_bytes; }
};

// The parts of a run's memory.
class Workspace {
 public:
  Workspace(const WorkspaceShape& shape, std::byte* memory)
      : first_header_(memory + shape.bytes_below_header()),
        pitch_(shape.share_pitch()),
        shares_(shape.shares) {}

  [[nodiscard]] WorkspaceHeader& body() const { return share(shares_); }
  [[nodiscard]] WorkspaceHeader& share(size_t thread) const {
    return *reinterpret_cast<WorkspaceHeader*>(first_header_ + thread * pitch_);
  }

 private:
  std::byte* first_header_;
  size_t pitch_;
  size_t shares_;
};

// The calling thread's memory for workspaces, on loan until this is destroyed. All of it is inline, as a
// short kernel feels each call.
class ThreadMemory {
 public:
  // Throws Error if there is not that much memory.
  explicit ThreadMemory(size_t bytes) : pages_(pages_of_thread()) {
    if (pages_.size() < bytes) [[unlikely]]
      pages_ = Pages(std::max(bytes, least_bytes));
  }
  ThreadMemory(const ThreadMemory&) = delete;
  ThreadMemory& operator=(const ThreadMemory&) = delete;
  ~ThreadMemory() {
    if (pages_.size() > most_kept_bytes) [[unlikely]]
      pages_ = Pages();
  }

  [[nodiscard]] std::byte* data() const { return pages_.data(); }

 private:
  static constexpr size_t least_bytes = size_t{1} << 20U;
  // Fresh pages cost a fault each, so a thread keeps its memory between runs, unless it is larger than this.
  static constexpr size_t most_kept_bytes = size_t{1} << 30U;

  static Pages& pages_of_thread() {
    thread_local Pages pages;
    return pages;
  }

  Pages& pages_;
};

}  // namespace nestsmith::native
