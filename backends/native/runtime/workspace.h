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
};

// The calling thread's workspace, on loan until this is destroyed. All of it is inline, as a short kernel
// feels each call.
class Workspace {
 public:
  // Throws Error if there is not that much memory.
  explicit Workspace(const WorkspaceShape& shape) : pages_(pages_of_thread()), shares_(shape.shares) {
    const size_t below = Pages::rounded_up(shape.stack_bytes + spare_stack_bytes);
    pitch_ = below + Pages::rounded_up(shape.share_bytes);
    const size_t bytes = shares_ * pitch_ + below + shape.body_bytes;
    if (pages_.size() < bytes) [[unlikely]]
      pages_ = Pages(std::max(bytes, least_bytes));
    first_header_ = pages_.data() + below;
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    if (pages_.size() > most_kept_bytes) [[unlikely]]
      pages_ = Pages();
  }

  [[nodiscard]] WorkspaceHeader& body() const { return share(shares_); }
  [[nodiscard]] WorkspaceHeader& share(size_t thread) const {
    return *reinterpret_cast<WorkspaceHeader*>(first_header_ + thread * pitch_);
  }

 private:
  // For library functions, and for signal handlers, which run on whatever stack is current.
  static constexpr size_t spare_stack_bytes = size_t{256} << 10U;
  static constexpr size_t least_bytes = size_t{1} << 20U;
  // Fresh pages cost a fault each, so a thread keeps its workspace between runs, unless it is larger than
  // this.
  static constexpr size_t most_kept_bytes = size_t{1} << 30U;

  static Pages& pages_of_thread() {
    thread_local Pages pages;
    return pages;
  }

  Pages& pages_;
  std::byte* first_header_;
  size_t pitch_;
  size_t shares_;
};

}  // namespace nestsmith::native
