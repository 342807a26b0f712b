#include <nestsmith/ir/analysis/work_limit.h>

#include <utility>

namespace nestsmith {
namespace {

WorkLimit*& innermost_limit() {
  thread_local WorkLimit* limit = nullptr;
  return limit;
}

bool& verdicts_are_quick() {
  thread_local bool quick = false;
  return quick;
}

}  // namespace

QuickVerdicts::QuickVerdicts(int64_t rows)
    : limit_(rows), was_in_force_(std::exchange(verdicts_are_quick(), true)) {}

QuickVerdicts::~QuickVerdicts() { verdicts_are_quick() = was_in_force_; }

bool QuickVerdicts::in_force() { return verdicts_are_quick(); }

WorkLimit::WorkLimit(int64_t rows) : left_(rows), outer_(std::exchange(innermost_limit(), this)) {}

WorkLimit::~WorkLimit() { innermost_limit() = outer_; }

WorkLimitsLifted::WorkLimitsLifted() : lifted_(std::exchange(innermost_limit(), nullptr)) {}

WorkLimitsLifted::~WorkLimitsLifted() { innermost_limit() = lifted_; }

void WorkLimit::spend(int64_t rows) {
  for (WorkLimit* limit = innermost_limit(); limit != nullptr; limit = limit->outer_) {
    limit->left_ -= rows;
    if (limit->left_ < 0) throw WorkLimitReached();
  }
}

}  // namespace nestsmith
