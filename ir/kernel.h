#pragma once
// A kernel: immutable, so a copy costs a pointer.

#include <nestsmith/ir/stmt.h>

#include <bitset>

namespace nestsmith {

struct Size {
  Name name;
  int64_t value = 1;  // what a run uses; steps must hold for every allowed value
  bool operator==(const Size&) const = default;
};

struct Parameter {
  Name name;
  Type type;
  bool operator==(const Parameter&) const = default;
};

// Its body sees its parameters and the other functions, and nothing else.
struct Function {
  Name name;
  std::vector<Parameter> parameters;
  Expr body;
  bool movable = false;
  bool iterative = false;
  bool operator==(const Function&) const = default;
};

// The back end's optional stages, which `without` switches off.
enum class Stage : uint8_t {
  CallInlining,           // calls that reach no recursion are replaced by the function's body
  DeadValueRemoval,       // a let that nothing reads is not computed
  StrengthReduction,      // addresses live in induction registers, and constant divisors multiply
  ValueNumbering,         // equal values and loads are shared
  InvariantHoisting,      // values and loads leave the loops in which they do not change
  TmpPromotion,           // small temporaries with constant subscripts live in registers
  InstructionScheduling,  // straight-line code is reordered
  RegisterAllocation,     // values stay in registers from one statement to the next
};

inline constexpr std::array<std::string_view, 8> stage_names = {
    "call_inlining",      "dead_value_removal", "strength_reduction",     "value_numbering",
    "invariant_hoisting", "tmp_promotion",      "instruction_scheduling", "register_allocation"};

struct KernelData {
  Name name;
  std::vector<Size> sizes;
  Exprs assumptions;
  std::vector<Buffer> arguments;
  std::vector<Function> functions;
  bool relaxed = false;
  std::bitset<stage_names.size()> without;
  Block body;

  [[nodiscard]] bool runs(Stage stage) const { return !without[static_cast<size_t>(stage)]; }
  // Each gives null if there is none of that name.
  [[nodiscard]] const Size* size(Name wanted) const;
  [[nodiscard]] const Buffer* argument(Name wanted) const;
  [[nodiscard]] const Function* function(Name wanted) const;

  bool operator==(const KernelData&) const = default;
};

// Sizes, buffers, loops and lets have distinct names, and so do labels.
class Kernel {
 public:
  // Checks nothing: parse_kernel() and KernelBuilder give kernels that are verified.
  explicit Kernel(KernelData data);

  const KernelData* operator->() const { return &node_->data; }
  const KernelData& operator*() const { return node_->data; }
  [[nodiscard]] uint64_t hash() const { return node_->hash; }
  bool operator==(const Kernel& other) const;

  [[nodiscard]] Kernel with_body(Block body) const;
  // Throws Error for an unknown size, or for values that are not allowed.
  [[nodiscard]] Kernel with_sizes(std::span<const Size> sizes) const;
  [[nodiscard]] Kernel relaxed() const;

 private:
  struct Node {
    KernelData data;
    uint64_t hash;
  };
  std::shared_ptr<const Node> node_;
};

// The value of an expression of sizes alone, at their current values. Throws Error if it overflows.
int64_t value_at_sizes(const KernelData& kernel, const Expr& expr);

// The first assumption that the current sizes break, or null.
const Expr* broken_assumption(const KernelData& kernel);

// A buffer's extents at the current sizes. Throws Error past limits::buffer_bytes.
std::vector<int64_t> shape_of(const Kernel& kernel, const Buffer& buffer);
int64_t cells_in(std::span<const int64_t> shape);

}  // namespace nestsmith
