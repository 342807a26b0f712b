#pragma once
// Estimates, by interval arithmetic, how far the subscripts and loops that depend on data can reach.
// It guides the choice of inputs and proves nothing, so it takes integers not to wrap.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/run/input_ranges.h>

#include <map>
#include <unordered_set>

namespace nestsmith {

class Reach {
 public:
  explicit Reach(const Kernel& kernel);

  // Do the values of this buffer flow into a subscript or a loop bound?
  [[nodiscard]] bool steers(Name name) const { return steering_.contains(name); }
  [[nodiscard]] double largest_extent() const { return largest_extent_; }

  // With the arguments in these ranges: by how much, in all, could subscripts leave their dimensions, and
  // loops outrun the largest extent?
  double harm(std::span<const ValueRange> arguments);

 private:
  // A sum of quantities, one of which is the constant 1.
  using Form = std::map<size_t, double>;

  // A value whose range is worked out from earlier ones.
  struct Quantity {
    enum class Kind : uint8_t { Fixed, Cell, Counter, Operation, Store, Subscript };
    Kind kind = Kind::Fixed;
    Op op = Op::Add;
    Type type = Type::I64;  // an operation's result
    size_t buffer = 0;      // of a cell or a store
    double extent = 0;      // of a subscript
    // Each operand is at least all of its `lower` forms, and at most all of its `upper` ones.
    struct Operand {
      std::vector<Form> lower, upper;
    };
    std::vector<Operand> operands;
    std::vector<size_t> repeats;  // the counters of the loops that apply a compound store to one cell
    ValueRange range;
    bool from_data = false;
  };

  struct Home {
    size_t index;
    const Buffer* buffer;
    size_t loop_depth;
  };

  void find_steering();
  void scan(const Block& block);
  void scan_loop(const Loop& loop);
  void scan_store(const Store& store);
  void scan_loads(const Expr& expr);
  void scan_subscripts(Name buffer, const Exprs& indices);
  template <class Work>
  void given(const Expr& condition, bool holds, const Work& work);
  void assume(const Expr& condition, bool holds);

  Form form_of(const Expr& expr);
  Form expanded(const Expr& expr);
  Form atom(const Expr& expr);
  [[nodiscard]] Quantity::Operand bounded(const Form& form) const;
  [[nodiscard]] bool depends_on_data(const Form& form) const;
  size_t add(Quantity quantity);

  [[nodiscard]] ValueRange range_of(const Form& form) const;
  [[nodiscard]] ValueRange range_of(const Quantity::Operand& operand) const;
  double evaluate(Quantity& quantity);

  Kernel kernel_;
  std::unordered_set<Name> steering_;
  double largest_extent_ = 1;
  std::unordered_map<Name, Home> homes_;
  std::unordered_map<Name, Form> variables_;
  std::unordered_map<uint64_t, size_t> cells_read_;  // by the hash of the load
  std::vector<Form> facts_;                          // each is at least 0 here
  std::vector<std::pair<Name, size_t>> loops_;
  std::vector<Quantity> quantities_;
  std::vector<std::optional<ValueRange>> contents_;  // of each buffer
  bool stores_steer_ = false;
};

}  // namespace nestsmith
