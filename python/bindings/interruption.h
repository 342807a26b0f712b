#pragma once

#include "user_steps.h"

namespace nestsmith::python {

// Ctrl-C, or an exception from a callback, lets the work stop cleanly before it is raised.
class Interruption {
 public:
  // Called without the GIL.
  bool has_come(const std::function<void()>& callback = {}) {
    if (raised_) return true;
    const nb::gil_scoped_acquire held;
    try {
      UserSteps::raise_interruption();
      if (callback) callback();
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
    }
    return raised_ != nullptr;
  }

  void raise() const {
    if (raised_) std::rethrow_exception(raised_);
    UserSteps::raise_interruption();
  }

 private:
  std::exception_ptr raised_;
};

}  // namespace nestsmith::python
