#pragma once
// A kernel that is being fuzzed, with a pool of references at several sizes and inputs.

#include <nestsmith/fuzz/reference.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/random.h>

#include <map>

namespace nestsmith::fuzz {

// The kernel at other sizes within its assumptions, none above `most`: 1, multiples of a vector's width and
// their neighbours, and others up to somewhat more than the current value. A size stays as it is if no other
// fits.
Kernel vary_sizes(const Kernel& kernel, Random& random, int64_t most = 1 << 10);

// Of the arguments and temporaries together, at the current sizes.
bool has_at_most(int64_t most_cells, const Kernel& kernel);

using SharedReference = std::shared_ptr<const Reference>;

// The sizes and inputs of one case.
struct Setup {
  // Steps are applied to this. Run at its sizes, they may be `specialize`d; run at others, they show whether
  // they hold for every size.
  Kernel start;
  SharedReference pooled;  // null if the kernel faults on what was drawn
  bool full_size = false;
  Visits visits = Visits::Many;
};

// Each reference is made when it is first drawn, and depends only on the seed and its place in the pool.
class Subject {
 public:
  Subject(std::string name, Kernel kernel, uint64_t seed);

  // Runs the kernel as it was given, and learns whether it is too large to interpret. One that is too large
  // even for native code gets smaller sizes. A subject that is never probed is taken to be small, and to
  // have one visit. Throws Error if the kernel faults, or cannot be made small enough.
  void probe();

  // In place of probe(): does the kernel run as it is, within that many loop iterations and calls?
  bool runs_within(int64_t budget);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  // How long the probe took.
  [[nodiscard]] double run_seconds() const { return run_seconds_; }

  Setup draw_setup(Random random);

  // What a case is validated against: one reference as a rule, and two for a large kernel at full size, or
  // for a kernel with one visit.
  std::vector<SharedReference> references_for(const Setup& setup, bool sizes_are_free);

 private:
  void shrink();
  void run_as_given();
  SharedReference pooled(int64_t slot);
  [[nodiscard]] SharedReference at_other_sizes(Random random, std::optional<InputStyle> style = {}) const;
  SharedReference as_given();

  std::string name_;
  Kernel kernel_;
  Random random_;
  Engine engine_ = Engine::Interpreter;  // at the given sizes
  uint64_t full_size_odds_ = 1;          // one case in this many runs a large kernel at the given sizes
  double run_seconds_ = 0;
  Visits visits_ = Visits::One;
  SharedReference as_given_;
  std::map<int64_t, SharedReference> pool_;  // null where the kernel faults
};

}  // namespace nestsmith::fuzz
