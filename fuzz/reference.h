#pragma once
// Inputs for an untransformed kernel at its current sizes, and what it makes of them.

#include <nestsmith/backends/native/native.h>
#include <nestsmith/fuzz/memory.h>

#include <tl/expected.hpp>

namespace nestsmith::fuzz {

// The loop iterations and calls up to which a kernel is interpreted.
constexpr int64_t interpreter_budget = 1000000;

// What gives the expected results: native code only where the interpreter would be too slow.
enum class Engine : uint8_t { Interpreter, Native };

inline constexpr std::array<std::string_view, 2> engine_names = {"interpreter", "native"};

struct Run {
  Memory memory;
  std::optional<Fault> fault;
  bool exact = false;  // of a `relaxed` kernel: no float operation rounded, so any order gives these results
};

class Reference {
 public:
  // Inputs are those of seeded_arguments(), but `out` cells start with values that show if they are
  // overwritten, and the floats of a `relaxed` kernel have so few bits that sums and products of them are
  // exact.
  // The budget is of loop iterations and calls.
  static tl::expected<Reference, Fault> make(const Kernel& kernel, uint64_t seed, Engine engine,
                                             int64_t budget = std::numeric_limits<int64_t>::max());

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  [[nodiscard]] uint64_t seed() const { return seed_; }
  [[nodiscard]] Engine engine() const { return engine_; }
  [[nodiscard]] const Run& expected() const { return expected_; }

  // Each runs a kernel with the same arguments on a copy of the inputs.
  [[nodiscard]] Run run(const Kernel& kernel) const;
  [[nodiscard]] Run run_native(const Kernel& kernel, const NativeOptions& options) const;

 private:
  Reference(const Kernel& kernel, uint64_t seed, Engine engine, int64_t budget);
  [[nodiscard]] Run run_within(const Kernel& kernel, int64_t budget) const;

  Kernel kernel_;
  uint64_t seed_;
  Engine engine_;
  Memory inputs_;
  Run expected_;
};

}  // namespace nestsmith::fuzz
