#pragma once
// The threads of native code come from oneTBB. Its caller does any work that no helper has begun, so a busy
// machine costs a loop nothing, where OpenMP's barriers would spin for milliseconds.

#include <cstddef>
#include <functional>

namespace nestsmith {

inline constexpr int most_threads = 1024;

// Throws Error unless it is from 1 to most_threads.
void check_thread_count(int threads);

// Calls work(0) to work(count - 1), at once as far as there are free cores, and waits for them all.
// A process that was forked from one that had used the pool has none, and calls them in order.
void run_on_pool(size_t count, const std::function<void(size_t)>& work);

}  // namespace nestsmith
