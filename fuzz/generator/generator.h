#pragma once
// The state of one kernel while it is drawn, and the pieces that motifs build from. Two ideas keep the kernel
// valid without any analysis:
//
//  - Arrays grow to fit their subscripts, and are declared last.
//  - The readers of a `tmp` are drawn before its producer, which then writes every cell that it has grown to.
//
// What is drawn at a place depends on its Dice and on what encloses it, and not on what was drawn before: an
// argument or a function is a fixed slot that appears once it is used. So expressions may be drawn in any
// order, and a feature changes only what it touches.

#include <nestsmith/fuzz/generator/index.h>
#include <nestsmith/fuzz/generator/operands.h>
#include <nestsmith/transforms/rewrite/build.h>

#include <deque>
#include <map>

namespace nestsmith::generator {

struct Array {
  Name name;
  Type type;
  Role role;
  std::vector<Bound> dims;
  std::vector<int64_t> limits;  // of one subscript in each dimension, at the default sizes
  bool grows = true;
};

struct Cell {
  Array* array;
  Indices subscripts;

  [[nodiscard]] Type type() const { return loaded(array->type); }
  [[nodiscard]] Expr read() const;
};

struct Range {
  Index lo, hi;
};

// Something in scope that later values may use. It has an array, a value or an index.
struct Local {
  uint64_t key = 0;
  Array* array = nullptr;  // whose every cell has been written
  Expr value;
  Index index;
  bool awaits_reader = false;
};

// What the statement being drawn can see.
struct Place {
  Indices loops;  // outermost first
  std::vector<Local> locals;
  Index hazard;       // if any: a loop variable that a test or an empty loop keeps from one end of its range
  int64_t trips = 1;  // at most, at the default sizes
  int64_t crowd = 1;  // about how many statements the part has, if all are as deep as this one
  const Array* target = nullptr;   // of the store
  bool reads_inputs_only = false;  // so that a motif has only the dependences that it means to
  bool in_function = false;
  bool in_second_part = false;
};

using Body = std::function<Block()>;
using Formula = std::function<Expr(Dice)>;

// A store has no label until the kernel is complete.
Stmt store(const Cell& cell, const Expr& stored, std::optional<Op> update = {});

class Generator : public Swarm {
 public:
  static constexpr int64_t max_trips = 300;  // of one statement
  static constexpr size_t max_rank = 3;

  // Puts the place back as it was when it ends.
  class Excursion {
   public:
    explicit Excursion(Generator& generator) : place_(generator.place), saved_(place_) {}
    Excursion(const Excursion&) = delete;
    Excursion& operator=(const Excursion&) = delete;
    ~Excursion() { place_ = std::move(saved_); }

   private:
    Place& place_;
    Place saved_;
  };

  Generator(uint64_t seed, Features allowed);
  Kernel kernel();

  // generator.cpp: the kernel's outline, names and arrays.
  // The usual extent at each depth, so that nests match one another.
  [[nodiscard]] const std::vector<Bound>& axes() const { return axes_; }
  // The innermost axes, with short ones in front if there are too few.
  [[nodiscard]] std::vector<Bound> extents(size_t depth) const;
  [[nodiscard]] int64_t at_default_sizes(const Bound& bound) const;
  [[nodiscard]] Index exactly(const Bound& bound) const;
  Name fresh(char letter);
  Type draw_type(Dice at);
  // Each rank has three variants of each role, and six of outputs.
  Array& argument(Role role, size_t rank, uint64_t variant);
  // An `in` or `inout` of integers, if types may be mixed.
  Array& index_argument(Role role, size_t rank);
  // An array for one producer to fill: a `tmp`, or else an `out`.
  Array& new_array(Dice at, Role role, const std::vector<Bound>& extents);
  Array& array_to_read(Dice at);
  Array& array_to_write(Dice at);
  [[nodiscard]] Buffer declaration(const Array& array) const;
  // Each local that fits has that chance to be chosen, whichever others there are.
  const Local* choose_local(Dice at, uint64_t percent, bool (*fits)(const Local&)) const;

  // subscripts.cpp
  // A copy, since an Excursion moves the place's own.
  [[nodiscard]] Index innermost() const { return place.loops.back(); }
  [[nodiscard]] Index any_loop(Dice at) const;
  [[nodiscard]] Index any_index(Dice at) const;
  Index varied(Dice at, const Index& index);
  Index index_from_data(Dice at, const Bound& extent);
  [[nodiscard]] Index index_from(Dice at, const Expr& data, const Bound& extent) const;
  [[nodiscard]] Indices loops_for(Dice at, size_t rank) const;
  Cell fitted(Array& array, Indices subscripts);
  Cell cell_of(Dice at, Array& array);
  // A load that would be out of bounds just outside this place, or null.
  Expr hazardous_load();
  Cell neighbour_of(Dice at, const Cell& cell);

  // values.cpp
  Expr value(Dice at, Type type, int depth);
  Expr leaf(Dice at, Type type);
  Expr literal(Dice at, Type type) { return draw_literal(at, *this, type); }
  // `x` is one operand, and the others are drawn to that depth.
  Expr applied(Dice at, Op op, const Expr& x, int depth);

  // identities.cpp
  Expr near_identity(Dice at, const Expr& x);
  // At that percentage of places, a value that is often at an edge of its type even on plain inputs.
  Expr perhaps_extreme(Dice at, uint64_t percent, const Expr& x);
  Index index_identity(Dice at);

  // conditions.cpp
  Expr condition(Dice at, int depth);
  Expr index_condition(Dice at, const Index& index);
  Expr narrowing_condition(Dice at);

  // functions.cpp
  Expr function_call(Dice at, const Expr& argument, bool insists = false);

  // loops.cpp
  Range draw_range(Dice at, const Bound& extent);
  [[nodiscard]] Range whole(const Bound& extent) const { return {fixed_index(0), exactly(extent)}; }
  Stmt loop(const Range& range, const Body& body);
  // With `vector` or `parallel`, if no iteration plainly depends on another.
  Stmt marked(Dice at, const Stmt& stmt);
  // A perfect nest of drawn ranges.
  Block nest(Dice at, std::span<const Bound> extents, const Body& body);
  // Loops over every cell of the array, which grows no more.
  Block producer(Dice at, Array& array, const std::function<Block(const Cell&)>& body);

  // statements.cpp. `depth` is how many more loops should nest.
  Block block(Dice at, int depth, int64_t statements);
  // Statements that give a cell its value: a formula, a reduction of one or a recurrence.
  Block definition(Dice at, const Cell& cell, const Formula& formula);
  Stmt branch(Dice at, const Expr& test, Block then_body, Block else_body = {});
  // Adds a `let` to the block, and gives its variable.
  Expr bind(Block& out, const Expr& bound);

  Place place;

 private:
  Bound draw_size(Dice at, int64_t value);
  void draw_axes(Dice at);
  Array& slot(char letter, Role role, size_t rank, Type type);
  [[nodiscard]] size_t draw_rank(Dice at) const;
  bool may_read(Dice at, const Array& array);

  Index folded(const Array& array, size_t dim, const Index& subscript);

  Expr decorated_value(Dice at, Type type, int depth);
  Expr plain_value(Dice at, Type type, int depth);
  Op draw_operator(Dice at, Type type);
  Expr second_operand(Dice at, Op op, Type type, int depth);
  Expr library_call(Dice at, Op op, const Expr& x);
  Expr data_condition(Dice at);
  Index divided_or_clamped(Dice at);

  const Function& function(bool recursive, uint64_t variant);
  Function draw_helper(Dice at, Name name, uint64_t variant);
  Function draw_recursive_function(Dice at, Name name);
  Expr recursive_body(Dice at, const Function& callee);
  Expr recursive_step(Dice at, const Function& callee);

  Range triangular(Dice at, const Range& range);

  Block with_temporaries(Dice at, int depth, int64_t statements, int drawn);
  Block statement_list(Dice at, int depth, int64_t statements);
  void add_let(Dice at, Block& out);
  Stmt guarded_statement(Dice at, int depth);
  Stmt plain_statement(Dice at, int depth);
  Stmt any_store(Dice at);
  Expr with_awaited_reads(Dice at, Expr stored);

  Dice dice_;
  uint64_t wildness_;  // the percentage of subscripts and bounds that are not plain
  uint64_t breadth_;   // how many variants of each argument are in use
  Type main_type_;
  KernelData data_;
  std::array<int64_t, max_sizes> lowest_sizes_{};
  std::vector<Bound> axes_;
  std::map<std::string, Array> slots_;
  std::deque<Array> produced_;
  std::map<Name, Function> functions_;
  std::array<int, 128> names_used_{};  // by first letter
};

}  // namespace nestsmith::generator
