#pragma once
// Lets a search pass over a step whose analysis is costly. It counts operations, so it repeats, and it
// changes no verdict.

#include <cstdint>
#include <exception>

namespace nestsmith {

struct WorkLimitReached : std::exception {};

// While one lives, the solver throws WorkLimitReached on this thread once it has made this many rows.
class WorkLimit {
 public:
  explicit WorkLimit(int64_t rows);
  ~WorkLimit();
  WorkLimit(const WorkLimit&) = delete;
  WorkLimit& operator=(const WorkLimit&) = delete;

  static void spend(int64_t rows);

 private:
  int64_t left_;
  WorkLimit* outer_;
};

}  // namespace nestsmith
