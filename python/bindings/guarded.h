#pragma once

#include <mutex>

#include "bindings.h"

namespace nestsmith::python {

// An object that Python's threads take turns at, each with the GIL released.
template <class Object>
class Guarded {
 public:
  explicit Guarded(Object object) : object_(std::move(object)) {}

  // The lock is never awaited with the GIL held, nor the GIL with the lock held. The result is a copy.
  template <class Work>
  auto use(const Work& work) {
    const ReleasedGil released;
    const std::scoped_lock lock(mutex_);
    return std::invoke(work, object_);
  }

 private:
  std::mutex mutex_;
  Object object_;
};

// A method of the guarded object, from a function of the object alone.
template <class Object, class Work>
auto guarded(Work work) {
  return [work](Guarded<Object>& object) { return object.use(work); };
}

}  // namespace nestsmith::python
