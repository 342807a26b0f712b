#pragma once
// The state of one kernel while it is drawn. Two ideas keep it valid without any analysis:
//
//  - Arrays grow to fit their subscripts, and are declared last.
//  - The readers of a `tmp` are drawn before its producer, which then writes every cell that it has grown to.

#include <nestsmith/fuzz/features.h>
#include <nestsmith/fuzz/generator/index.h>
#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/random.h>

#include <deque>

namespace nestsmith::generator {

struct Array {
  Name name;
  Type type;
  Role role;
  std::vector<Bound> dims;
  int64_t max_cells;  // it grows no further than this, at the default sizes; 0 stops it at any size
  bool readable = true;
  bool awaits_reader = false;
};

struct Cell {
  Array* array;
  Indices subscripts;
};

class Generator {
 public:
  Generator(uint64_t seed, Features allowed);
  Kernel kernel() &&;

 private:
  static constexpr int64_t max_trips = 300;          // of one statement
  static constexpr int64_t enough_executions = 700;  // past this, blocks get no optional statement

  // What the statement being drawn can see. Constructs that add to it put the old value back.
  struct Place {
    Indices loops;                 // outermost first
    Indices indices;               // lets that can serve as subscripts
    Exprs values;                  // other lets, earlier values, or a function's parameters
    std::vector<Array*> produced;  // temporaries and outputs whose every cell has been written
    int64_t trips = 1;             // at most, at the default sizes
    bool in_function = false;
  };

  // generator.cpp: the kernel's outline, names and arrays.
  void draw_sizes();
  Bound draw_size(int64_t value);
  [[nodiscard]] bool uses(Feature feature) const { return features_[static_cast<size_t>(feature)]; }
  bool sometimes(Feature feature, uint64_t percent) { return uses(feature) && random_.percent(percent); }
  [[nodiscard]] int64_t at_default_sizes(const Bound& bound) const;
  [[nodiscard]] Index exactly(const Bound& bound) const;
  Name fresh(char letter);
  Type draw_type();
  size_t draw_rank();
  Array& new_array(Role role, Type type, size_t rank);
  Array& array_to_read();
  Array& array_to_write();
  [[nodiscard]] Buffer declaration(const Array& array) const;

  // subscripts.cpp
  Index any_index();
  Index varied(const Index& index);
  Index index_from_data(const Bound& extent);
  [[nodiscard]] Index lifted(const Index& index) const;
  Indices loops_for(size_t rank);
  Cell fitted(Array& array, Indices subscripts);
  Cell cell_of(Array& array);
  Cell neighbour_of(const Cell& cell);
  static Exprs exprs_of(const Indices& indices);
  static Expr read(const Cell& cell);

  // values.cpp
  Expr value(Type type, int depth);
  Expr leaf(Type type);
  Expr literal(Type type);
  Expr converted(Type type, const Expr& from);
  Expr combined(const Expr& a, const Expr& b);
  Expr float_operation(Type type, int depth);
  Expr library_call(const Expr& x);
  Expr integer_operation(Type type, int depth);
  Expr choice(Type type, int depth);
  Expr condition(int depth);
  Expr index_condition();
  Expr narrowing_condition();
  Expr function_call(Type type, int depth);
  void add_helper(Type type);
  void add_recursive_function(Type type);
  Expr recursive_step(const Function& function);
  Op draw_update(Type type);
  Expr update_operand(Op update, Type type);

  // statements.cpp. `depth` is how many more loops should nest.
  Block block(int depth, int64_t statements);
  void add_statement(Block& out, int depth);
  void add_let(Block& out);
  Block with_temporary(int depth, int64_t statements);
  Block producer(Array& array);
  Block definition(const Cell& cell);
  Block nest_over(Array& array, Indices subscripts, const std::function<Block(const Cell&)>& body);
  std::pair<Index, Index> loop_bounds();
  Stmt loop(const Index& lo, const Index& hi, const std::function<Block()>& body);
  Stmt branch(int depth);
  Stmt twin_of(const Store& first);
  Stmt any_store();
  Stmt store(const Cell& cell, const Expr& stored, std::optional<Op> update = {});

  Random random_;
  std::bitset<64> features_;
  uint64_t wildness_;  // the percentage of subscripts and bounds that are not plain
  Type main_type_;
  KernelData data_;
  std::array<int64_t, max_sizes> lowest_sizes_{};
  std::vector<Bound> axes_;  // the usual extent at each depth, so that nests match one another
  std::deque<Array> arrays_;
  std::vector<Array*> arguments_;
  std::array<int, 128> names_used_{};  // by first letter
  int64_t executions_ = 0;
  Place place_;
};

}  // namespace nestsmith::generator
