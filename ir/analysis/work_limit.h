#pragma once
// Lets a search pass over a step whose analysis is costly. Both ways count operations, so they repeat, and
// neither accepts a step that would otherwise be refused.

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

// While one lives, the limits that were in force on this thread are not.
class WorkLimitsLifted {
 public:
  WorkLimitsLifted();
  ~WorkLimitsLifted();
  WorkLimitsLifted(const WorkLimitsLifted&) = delete;
  WorkLimitsLifted& operator=(const WorkLimitsLifted&) = delete;

 private:
  WorkLimit* lifted_;
};

// While one lives, checks on this thread look for no witness and explain nothing, and each pair of accesses
// that they compare counts toward a limit on work.
class QuickVerdicts {
 public:
  explicit QuickVerdicts(int64_t rows);
  ~QuickVerdicts();
  QuickVerdicts(const QuickVerdicts&) = delete;
  QuickVerdicts& operator=(const QuickVerdicts&) = delete;

  static bool in_force();

 private:
  WorkLimit limit_;
  bool was_in_force_;
};

}  // namespace nestsmith
