#pragma once
// Evaluates expressions for a profile, and counts how their branches go.

#include <nestsmith/env/cost/model/profile.h>
#include <nestsmith/ir/name_map.h>
#include <nestsmith/ir/run/input_ranges.h>

namespace nestsmith::cost {

// What a value depends on, at worst.
enum class Basis : uint8_t { Indices, Inputs, Guess };

struct Sampled {
  Scalar value;
  Basis basis = Basis::Indices;

  [[nodiscard]] bool on_data() const { return basis != Basis::Indices; }
};

class Evaluator {
 public:
  Evaluator(const Kernel& kernel, const std::unordered_set<const void*>& branches, Profile& profile);

  void bind(Name name, Sampled value) { variables_[name] = value; }
  // The weight is how many evaluations this one stands for.
  Sampled evaluate(const Expr& expr, double weight);
  // Likewise, and counts the result.
  bool decide(const Expr& condition, double weight);
  // Has it a branch to count, here or in what it calls?
  [[nodiscard]] bool has_branch(const Expr& expr) const;
  // Is it one itself, or a call that leads to one?
  [[nodiscard]] bool is_branch(const Expr& expr) const;
  // Adds what calls did to the profile.
  void finish();

 private:
  // Functions are pure, so each distinct call is evaluated once, and its weight is passed down afterwards.
  // That makes most exponential recursion cheap to count.
  struct Invocation {
    Sampled result;
    double weight = 0;
    std::vector<std::pair<const void*, Sampled>> decisions;
    std::vector<size_t> callees;
  };
  struct Callee {
    const Function* function = nullptr;
    Expr goes_on;  // if it runs as a loop: does it make a tail call?
  };
  struct Frame {
    const Function* function = nullptr;  // null in the kernel's body
    std::span<const Sampled> arguments;
    Invocation* invocation = nullptr;
  };

  Sampled value_of(const Expr& expr);
  Sampled variable(Name name);
  Sampled cell(const Expr& expr, const Load& load);
  Sampled operation(const Expr& expr, const Apply& apply);
  Sampled choice(const Apply& apply);
  Sampled call(const Call& call);
  void count(const void* condition, Sampled result, double weight);
  const Tensor& first_cells_of(size_t argument);
  // The input that a temporary is a copy of, or null.
  const Buffer* original_of(Name temporary);

  const Kernel& kernel_;
  const std::unordered_set<const void*>& branches_;
  Profile& profile_;
  NameMap<Sampled> variables_;
  NameMap<Callee> functions_;
  std::optional<NameMap<Name>> copied_from_;
  uint64_t guesses_ = 0;
  bool functions_branch_ = false;
  std::optional<std::vector<std::optional<ValueRange>>> ranges_;
  std::vector<std::optional<Tensor>> inputs_;
  std::vector<std::vector<int64_t>> shapes_;
  std::vector<Invocation> invocations_;  // callees before their callers
  std::unordered_map<uint64_t, size_t> known_calls_;
  Frame frame_;
  double weight_ = 0;
  int depth_ = 0;
  int64_t nodes_in_calls_ = 0;
};

}  // namespace nestsmith::cost
