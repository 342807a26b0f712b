#include <nestsmith/fuzz/forking.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace nestsmith::fuzz {
namespace {

ForkReplacement::Fork& fork_of_this_thread() {
  thread_local ForkReplacement::Fork function = fork;
  return function;
}

}  // namespace

pid_t fork_process() {
  std::fflush(stdout);
  return fork_of_this_thread()();
}

ForkReplacement::ForkReplacement(Fork replacement)
    : outer_(std::exchange(fork_of_this_thread(), replacement)) {}

ForkReplacement::~ForkReplacement() { fork_of_this_thread() = outer_; }

}  // namespace nestsmith::fuzz
