#pragma once
// Reads one step from a script.

#include <nestsmith/ir/text/lexer.h>
#include <nestsmith/transforms/step_list.h>

namespace nestsmith {

struct WrittenStep {
  // A name written as `L*`: which field holds it, and where in that field if it is a list.
  struct Star {
    size_t field;
    size_t element;
  };

  std::unique_ptr<Step> step;
  std::vector<Star> stars;
  Location where;
};

// Reads up to the end of the line. Throws Error with a Location.
WrittenStep read_step(Tokens& tokens, const StepList& steps);

}  // namespace nestsmith
