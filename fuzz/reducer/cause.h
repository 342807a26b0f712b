#pragma once
// Names the cause of a reduced finding, by experiments on it. One fault shows in many ways: through any step
// that uses the faulty code, and as a wrong result on one kernel and a subscript out of bounds on the next.

#include <nestsmith/fuzz/reducer/search.h>

namespace nestsmith::fuzz {

// The id of the finding's group. Experiments run in child processes, within the plan's limits.
std::string cause_of(const Finding& finding, const SearchPlan& plan);

// The parts of that. Each gives nothing if it has no answer.

// An analysis, or the simplifier, that is wrong about this kernel.
std::string shared_cause(const Finding& finding, const SearchPlan& plan);
// The same failure, through the earliest built-in step in the list that shows it.
std::optional<Finding> through_earlier_step(const Finding& finding, const SearchPlan& plan);
// What the last step did to a run, such as "order".
std::string effect_of(const Finding& finding, const SearchPlan& plan, bool in_detail);
// The operator, the stage or the mark that native code needs to go wrong.
std::string native_cause(const Finding& finding, const SearchPlan& plan);

}  // namespace nestsmith::fuzz
