#include <fmt/core.h>
#include <nestsmith/backends/thread_pool.h>
#include <nestsmith/ir/error.h>
#include <pthread.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <optional>

namespace nestsmith {
namespace {

// A fork copies the pool's locks, but not the threads that may hold them.
bool pool_was_lost() {
  static bool lost = false;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { lost = true; });
  return lost;
}

tbb::task_arena& arena_for(size_t count) {
  static const int cores = tbb::info::default_concurrency();
  const int threads = std::min(static_cast<int>(count), cores);
  thread_local std::optional<tbb::task_arena> arena;
  if (!arena || arena->max_concurrency() != threads) arena.emplace(threads);
  return *arena;
}

}  // namespace

void check_thread_count(int threads) {
  if (threads < 1 || threads > most_threads)
    throw Error(fmt::format("the number of threads must be from 1 to {}, not {}", most_threads, threads));
}

void run_on_pool(size_t count, const std::function<void(size_t)>& work) {
  if (pool_was_lost()) {
    for (size_t index = 0; index < count; ++index) work(index);
    return;
  }
  arena_for(count).execute([&] { tbb::parallel_for(size_t{0}, count, work, tbb::simple_partitioner()); });
}

}  // namespace nestsmith
