#pragma once
// The C function that decides whether a kernel may stand in for the code that it was imported from.

#include <nestsmith/backends/c/prelude.h>
#include <nestsmith/import/c_file.h>

namespace nestsmith::c {

// What the caller names the variable that receives the function's value.
inline constexpr std::string_view guard_result = "ns_result";

struct Guard {
  std::string definitions;  // of the kernel too
  // An expression for the call site. It is true if the kernel ran, and changes nothing otherwise.
  std::string call;
};

Guard write_guard(Prelude& prelude, const CallSite& site, const Kernel& imported, const Kernel& transformed);

}  // namespace nestsmith::c
