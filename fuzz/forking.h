#pragma once
// How a Child is forked. A program that holds an interpreter must prepare it for each fork.

#include <sys/types.h>

namespace nestsmith::fuzz {

// As fork(), but what stdio has buffered is written first, so that the child does not print it again.
pid_t fork_process();

// While one lives, fork_process() calls this function in place of fork(), on this thread and in its children.
class ForkReplacement {
 public:
  using Fork = pid_t (*)();

  explicit ForkReplacement(Fork replacement);
  ForkReplacement(const ForkReplacement&) = delete;
  ForkReplacement& operator=(const ForkReplacement&) = delete;
  ~ForkReplacement();

 private:
  Fork outer_;
};

}  // namespace nestsmith::fuzz
