#pragma once
// Runs a kernel's threaded loops on the pool.
//
// A loop is cut into shares of consecutive iterations. Each thread starts on a lot of its own, the same one
// each time, so that its cache still holds the data; then it helps the others. It runs its shares in its own
// part of the workspace, so temporaries and the stack are private. The outcome is the one that running the
// shares in order would have had.

#include <nestsmith/backends/native/runtime/workspace.h>

#include <atomic>
#include <span>
#include <vector>

namespace nestsmith::native {

// A share's inputs are eight-byte cells: its first iteration, its end, and then what the loop's body takes
// from the code around it.
constexpr size_t share_bound_cells = 2;

struct ThreadedLoop {
  int64_t inputs_offset = 0;  // where the kernel's body leaves the inputs for the whole loop
  size_t inputs = 0;
  uint64_t grain = 1;  // every share but the last has a multiple of this many iterations
  uint32_t budget_site = 0;
  EntryPoint entry = nullptr;
};

struct TeamPlan {
  std::vector<ThreadedLoop> loops;
  int64_t inputs_offset = 0;  // where an entry point finds its inputs
  size_t threads = 1;
  bool pooled = true;
};

// Serves one run.
class Team {
 public:
  Team(const TeamPlan& plan, const Workspace& workspace);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  // Runs the kernel's body, and its threaded loops as it comes to them.
  uint32_t serve(EntryPoint entry);

 private:
  struct Result {
    uint32_t outcome = 0;
    uint32_t thread = 0;
    uint64_t spent = 0;
  };

  // The shares that one thread starts on.
  struct alignas(64) Lot {
    std::atomic<size_t> next = 0;
    size_t end = 0;
    size_t lots_emptied = 0;  // by that thread, counting from its own
  };

  uint32_t run(const ThreadedLoop& loop);
  Result run_share(const ThreadedLoop& loop, size_t thread, uint64_t first, uint64_t end);
  uint32_t conclude(const ThreadedLoop& loop, std::span<const Result> results);

  const TeamPlan& plan_;
  const Workspace& workspace_;
  std::vector<Result> results_;  // by share
  std::vector<Lot> lots_;        // by thread
};

}  // namespace nestsmith::native
