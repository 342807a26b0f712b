#pragma once
// Questions about a finding, each put in a process of its own, since the code under test may crash.

#include <nestsmith/fuzz/reducer/search.h>

namespace nestsmith::fuzz {

// Empty if it throws, dies or passes a limit.
std::string answer_of(const std::function<std::string()>& question, const Limits& limits);

// Does the finding fail at all, with this kernel in the place of its own?
bool fails_with(Finding finding, const Kernel& kernel, const SearchPlan& plan);

inline Marks without_vector(Marks marks) { return {0, marks.parallel, marks.independent}; }

// With no marks but those that `keep` leaves.
Kernel with_fewer_marks(const Kernel& kernel, const std::function<Marks(Marks)>& keep);

}  // namespace nestsmith::fuzz
