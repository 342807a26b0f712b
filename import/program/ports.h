#pragma once
// The variables through which the code meets the rest of the program, and what each becomes in the kernel.

#include "selection.h"

namespace nestsmith::c_import {

struct Port {
  enum class Kind : uint8_t {
    Value,     // a number that is only handed in: a size or an `in` scalar, copied if the code changes it
    Shared,    // an array, or a number that the code changes for others to see
    Constant,  // known from its initializer
    Private,   // declared outside a region, but of use only inside
  };

  const Variable* variable;
  Kind kind;
  Name name;
  bool starts_from_initializer = false;
  bool keeps_initializer = false;  // nothing else in the file sets it before the code runs
  // The value to suggest, if it becomes a size: what its initializer or a call in the file gives it.
  const Node* usual_value = nullptr;
};

// Parameters first, in order, then the others as they are declared. The value that a whole function returns
// is last. Variables of types that we lack are left out, and refused where they are used.
std::vector<Port> ports_of(const Unit& unit, const Selection& selection);

// Arguments never overlap. Throws if the function shows that two of those that are written or read would.
// Gives the pointers and arrays for which that has to be taken on trust.
std::vector<Name> trusted_not_to_overlap(std::span<const Port> ports, const Selection& selection,
                                         const KernelData& kernel);

// Are the elements pointers, at any depth?
bool has_row_pointers(const CType& type);

// A C name as the language can spell it.
Name kernel_spelling(std::string_view c_name);

}  // namespace nestsmith::c_import
