#pragma once
// The loops and buffers around a loop that a step may name, by their roles.

#include <nestsmith/transforms/outline.h>

#include <bitset>

namespace nestsmith {

enum class LoopRole : uint8_t {
  Self,
  Outer,     // the nearest loop around it
  Inner,     // the loop that is perfectly nested in it
  Next,      // the loop that follows it
  Written,   // the first array from outside that it writes, with some cell used again by an inner loop
  Read1,     // the first array from outside that it only reads, likewise
  Read2,     // the second
  Produced,  // the first tmp array from outside that it only reads
  Local,     // the first tmp that its body declares
};

inline constexpr auto loop_role_names = std::to_array<std::string_view>(
    {"L", "OUTER", "INNER", "NEXT", "WRITTEN", "READ1", "READ2", "PRODUCED", "LOCAL"});

using RoleNames = std::array<Name, loop_role_names.size()>;
using RoleSet = std::bitset<loop_role_names.size()>;

struct LoopRoles {
  const Site* site = nullptr;
  RoleNames names;
  RoleSet filled;
  int64_t trips = 0;  // at most, at the current sizes
  bool has_fixed_trips = false;
  bool has_branch = false;  // an `if` or a `?:`
  // It lies directly in a loop that declares nothing, and its bounds depend on neither that loop nor memory.
  bool is_plain_child = false;
  bool has_plain_child = false;
  // Its own body has a let or a guard that reads memory, which a cut would repeat.
  bool has_shared_read = false;
  bool holds_ragged_loop = false;  // whose bounds come from memory or a let
  uint64_t context = 0;            // a hash of all that is known where the loop starts
  const LoopRoles* outer = nullptr;
  const LoopRoles* inner = nullptr;  // null too if that loop has no slot
  const Site* next = nullptr;

  [[nodiscard]] bool has(LoopRole role) const { return filled[static_cast<size_t>(role)]; }
  [[nodiscard]] Name name(LoopRole role) const { return names[static_cast<size_t>(role)]; }
  [[nodiscard]] bool is_innermost() const { return (*site->stmt)->loop_depth == 1; }
};

// For the first `count` loops, in print order.
std::vector<LoopRoles> loop_roles(const Outline& outline, size_t count);

}  // namespace nestsmith
