#pragma once
// The passes between instruction selection and register allocation, in the order in which they run.

#include <nestsmith/backends/native/mir/mir.h>

namespace nestsmith::native {

// Keeps a buffer's cells in variables, wherever all its accesses are to a few fixed cells: for the whole life
// of a `tmp`, or else across a loop.
void promote_cells(MachineFunction& function);

// Removes each copy whose two registers can be one.
void coalesce_copies(MachineFunction& function);

// Turns a load that has one use into a memory operand of that use.
void fold_loads(MachineFunction& function);

// Starts long chains early in innermost loops, as far as spare registers allow.
void schedule(MachineFunction& function, const RegisterFile& file);

}  // namespace nestsmith::native
