#pragma once
// The memory of one run, in which each thread has a part. Generated code keeps a pointer to its part's
// header. Its stack grows down from there, so it takes nothing from the caller's; above the header are call
// arguments, the entry point's inputs and temporaries.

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

// The calling thread's workspace, on loan until this is destroyed.
class Workspace {
 public:
  // Throws Error if there is not that much memory.
  explicit Workspace(const WorkspaceShape& shape);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  [[nodiscard]] WorkspaceHeader& body() const { return share(shares_); }
  [[nodiscard]] WorkspaceHeader& share(size_t thread) const {
    return *reinterpret_cast<WorkspaceHeader*>(first_header_ + thread * pitch_);
  }

 private:
  std::byte* first_header_;
  size_t pitch_;
  size_t shares_;
};

}  // namespace nestsmith::native
