#include "gil.h"

#include <unistd.h>

#include <atomic>

namespace nestsmith::python {
namespace {

std::atomic<int> threads_without_gil = 0;

}  // namespace

ReleasedGil::ReleasedGil() {
  ++threads_without_gil;
  state_ = PyEval_SaveThread();
}

ReleasedGil::~ReleasedGil() {
  --threads_without_gil;
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // An interpreter that has ended unwinds the thread, which from a destructor would abort the process.
    while (true) pause();
  }
}

void await_threads_without_gil() {
  constexpr int most_milliseconds = 2000;
  for (int waited = 0; threads_without_gil > 0 && waited < most_milliseconds; ++waited) usleep(1000);
}

}  // namespace nestsmith::python
