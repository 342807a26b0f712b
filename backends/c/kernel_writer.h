#pragma once
// From a kernel to a C function.

#include <nestsmith/backends/c/prelude.h>
#include <nestsmith/backends/native/isa.h>
#include <nestsmith/ir/run/fault_text.h>

namespace nestsmith::c {

// What the function returns.
enum class Status : uint8_t { Done, BadSizes, OutOfBounds, TooDeep, OutOfMemory };

// A place where the function can stop with OutOfBounds or TooDeep. The values in `at` and `touch` are left to
// fill.
struct Check {
  Moment at;
  Touch touch;    // of OutOfBounds
  Buffer buffer;  // of OutOfBounds
  Name function;  // of TooDeep
};

struct WrittenKernel {
  std::string text;
  std::string declaration;  // with the comment that says how to call it
  std::vector<Check> checks;
  bool allocates_midway = false;  // so OutOfMemory may come after some stores
};

enum class Client : uint8_t {
  User,
  SameFile,  // so the function is static
  // The function takes one more argument, `int64_t *ns_report`. A failed check leaves there its own position,
  // then the loop variables, then the subscripts.
  Runner,
};

WrittenKernel write_kernel(Prelude& prelude, const Kernel& kernel, const std::string& function,
                           Client client);

// The width of the vectors to write for an instruction set; with none, for the one that native code would
// use.
int register_bytes(std::optional<Isa> isa);

// An `in` scalar is passed by value, and any other argument by pointer.
inline bool passed_by_value(const Buffer& argument) {
  return argument.role == Role::In && argument.dims.empty();
}

}  // namespace nestsmith::c
