#pragma once

#include <pthread.h>

#include <mutex>

namespace nestsmith {

// One mutex for each owner. A fork waits for it, so the child never finds it held by a thread that is gone.
// Never hold two at once, as a fork takes them all in an order of its own.
template <class Owner>
std::mutex& fork_safe_mutex() {
  static std::mutex mutex;
  constexpr auto unlock = [] { mutex.unlock(); };
  [[maybe_unused]] static const int registered = pthread_atfork([] { mutex.lock(); }, unlock, unlock);
  return mutex;
}

}  // namespace nestsmith
