#include <nestsmith/backends/native/runtime/pages.h>
#include <nestsmith/backends/native/runtime/workspace.h>

#include <algorithm>

namespace nestsmith::native {
namespace {

// For library functions, and for signal handlers, which run on whatever stack is current.
constexpr size_t spare_stack_bytes = size_t{256} << 10U;
constexpr size_t least_workspace_bytes = size_t{1} << 20U;
// Fresh pages cost a fault each, so a thread keeps its workspace between runs, unless it is larger than this.
constexpr size_t most_kept_bytes = size_t{1} << 30U;

Pages& pages_of_thread() {
  thread_local Pages pages;
  return pages;
}

}  // namespace

Workspace::Workspace(const WorkspaceShape& shape) : shares_(shape.shares) {
  Pages& pages = pages_of_thread();
  const size_t below = Pages::rounded_up(shape.stack_bytes + spare_stack_bytes);
  pitch_ = below + Pages::rounded_up(shape.share_bytes);
  const size_t bytes = shares_ * pitch_ + below + shape.body_bytes;
  if (pages.size() < bytes) pages = Pages(std::max(bytes, least_workspace_bytes));
  first_header_ = pages.data() + below;
}

Workspace::~Workspace() {
  if (Pages& pages = pages_of_thread(); pages.size() > most_kept_bytes) pages = Pages();
}

}  // namespace nestsmith::native
