#pragma once
// A step's arguments, described once. Reading, printing, usage lines and random draws all follow from this.

#include <nestsmith/ir/analysis/interval.h>
#include <nestsmith/ir/name.h>

#include <variant>
#include <vector>

namespace nestsmith {

using Names = std::vector<Name>;
using Numbers = std::vector<int64_t>;

// What an argument means, which says how it is drawn. "The target" is the step's first argument.
enum class Meaning : uint8_t {
  Loop,           // any loop
  OuterLoop,      // a loop with another inside
  InnerLoop,      // a loop inside another
  Enclosing,      // a loop around the target
  Enclosed,       // a loop inside the target
  InnermostLoop,  // a loop with none inside
  Nest,           // perfectly nested loops, outermost first
  PermutedNest,   // the same, in any order
  AdjacentLoops,  // loops that follow one another
  Child,          // statements directly inside the target
  Update,         // a compound store
  Buffer,         // an argument or a tmp
  Tmp,
  User,         // a loop that uses the target
  Reader,       // a loop that reads the target and does not write it
  Dimension,    // of the target
  Permutation,  // of the target's dimensions
  LocalName,    // of a loop, a let, a tmp or a store
  NewName,
  Offset,  // any whole number
  Factor,  // a count of iterations; as a list, one for each loop of the target
  Width,   // a count of lanes
  Choice,  // one of the words in the placeholder
  Flag,    // the keyword alone
};

struct Field {
  // An optional argument that is absent is empty, 0 or false. A Choice is the index of its word.
  using Slot = std::variant<Name*, Names*, int64_t*, Numbers*, bool*>;

  std::string_view keyword;  // the word before it, if any
  std::string_view placeholder;
  Meaning meaning;
  Slot slot;
  bool optional = false;

  [[nodiscard]] Field or_absent() const { return {keyword, placeholder, meaning, slot, true}; }
  [[nodiscard]] std::vector<std::string_view> choices() const;
  // Empty if it is absent, or holds something else.
  [[nodiscard]] std::span<Name> names() const;
};

using Fields = std::vector<Field>;

}  // namespace nestsmith
