#pragma once
// The native back end: compiles a kernel, at its current sizes, to machine code in this process.

#include <nestsmith/backends/native/advisor.h>
#include <nestsmith/backends/native/budget.h>
#include <nestsmith/backends/native/isa.h>
#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/run/fault.h>

namespace nestsmith {

struct NativeOptions {
  std::optional<Isa> isa;  // default_isa() if empty
  // Has an independent checker validate the register allocation. A wrong one throws std::logic_error.
  bool check_allocation = false;
  // Loop iterations and calls, past which a run stops with a Budget fault.
  std::optional<int64_t> budget;
  // Used only while compiling. Null means that each takes one.
  const BudgetPrices* prices = nullptr;
  // Used only while compiling. Null means a HeuristicAdvisor.
  EvictionAdvisor* advisor = nullptr;
  // The most threads that `parallel` loops may use. With one, they are compiled as plain loops.
  int threads = 1;
  // If not, the caller's thread plays each of those threads in turn. That tests the same code at little cost.
  bool pooled = true;
  // The code is laid out this many times, each on pages of its own. Branch prediction depends on addresses,
  // so a time that is to repeat is taken over several.
  size_t copies = 1;
};

// Immutable: a copy costs a pointer, and any number of threads may run it at once.
class NativeKernel {
 public:
  // Compiles for either instruction set, whatever this processor has. Throws Error past a limit.
  explicit NativeKernel(const Kernel& kernel, const NativeOptions& options = {});

  // Touches no byte outside the arguments, which need only the alignment of their cells.
  // After a fault, the outputs are unspecified. Throws Error if this processor lacks the instruction set.
  [[nodiscard]] std::optional<Fault> run(Pointers arguments) const;

  // The same in the caller's memory, in place of the thread's workspace. It starts on a page boundary, and
  // holds stack_bytes() and then temporary_bytes().
  [[nodiscard]] std::optional<Fault> run_in(std::byte* workspace, Pointers arguments, size_t copy = 0) const;
  [[nodiscard]] size_t stack_bytes() const;
  [[nodiscard]] size_t temporary_bytes() const;

  [[nodiscard]] Isa isa() const;
  [[nodiscard]] std::string assembly() const;
  [[nodiscard]] size_t code_bytes() const;
  // Loads, stores, copies and rematerializations, weighted by their cost and by how often they run.
  [[nodiscard]] double spill_score() const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace nestsmith
