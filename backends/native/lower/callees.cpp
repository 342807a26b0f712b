#include <nestsmith/backends/native/lower/callees.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::native {
namespace {

constexpr int64_t largest_inlined = 2000;  // nodes
constexpr int64_t too_large = largest_inlined + 1;

}  // namespace

Callees::Callees(const Kernel& kernel) : room_(kernel->runs(Stage::CallInlining) ? limits::kernel_nodes : 0) {
  for (const Function& function : kernel->functions) entries_[function.name].function = &function;
}

bool Callees::can_inline(Name name) { return inlined_size(name, 0) <= std::min(largest_inlined, room_); }

bool Callees::take_room_for(const Function& function) {
  const bool fits = function.body->size <= std::min(largest_inlined, room_);
  if (fits) room_ -= function.body->size;
  return fits;
}

// `depth` is how deep in expressions the search already is, which bounds its stack.
int64_t Callees::inlined_size(Name name, int depth) {
  if (const int64_t known = entries_[name].inlined_size; known != 0) return known;
  if (depth > largest_inlined) return too_large;
  entries_[name].inlined_size = too_large;  // which is what a recursive call will find
  const Expr& body = function(name).body;
  int64_t size = body->size;
  if (size <= largest_inlined && body->has_call) {
    for_each_node(body, [&](const Expr& node) {
      if (const auto* call = node.as<Call>()) size += inlined_size(call->function, depth + body->depth);
    });
  }
  return entries_[name].inlined_size = std::min(size, too_large);
}

uint32_t Callees::number_of(Name name) {
  Entry& entry = entries_[name];
  if (entry.number == 0) {
    called_.push_back(entry.function);
    entry.number = static_cast<uint32_t>(called_.size());
  }
  return entry.number;
}

}  // namespace nestsmith::native
