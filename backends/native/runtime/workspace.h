#pragma once
// The memory of one run. Generated code keeps a pointer to the header. Its stack grows down from there, so it
// takes nothing from the caller's; above the header are the argument pointers, call arguments and
// temporaries.

#include <array>
#include <cstddef>
#include <cstdint>

namespace nestsmith::native {

struct WorkspaceHeader {
  void* caller_stack;
  uint64_t budget;
  uint64_t calling_site;  // the fault site of the kernel's statement whose call is running
  // After a failed check: the lanes in which it failed, and the values that were checked.
  uint64_t failed_lanes;
  alignas(64) std::array<std::byte, 128> checked_values;
};

// The calling thread's workspace, on loan until this is destroyed.
class Workspace {
 public:
  // Throws Error if there is not that much memory.
  Workspace(size_t stack_bytes, size_t bytes);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  [[nodiscard]] WorkspaceHeader& header() const { return *header_; }

 private:
  WorkspaceHeader* header_;
};

}  // namespace nestsmith::native
