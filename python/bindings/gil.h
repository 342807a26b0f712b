#pragma once
// Releasing the GIL, in a way that lets a program end while its daemon threads are in C++.

#include <nanobind/nanobind.h>

namespace nestsmith::python {

class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

 private:
  PyThreadState* state_;
};

using WithoutGil = nanobind::call_guard<ReleasedGil>;

template <class Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

// For the interpreter's end: gives such threads a moment to finish before static objects are destroyed.
void await_threads_without_gil();

}  // namespace nestsmith::python
