#pragma once
// Lowers a kernel's body, or one function, to machine IR.
//
// A `vector` mark has been proved, so groups narrower than it asks for give the same result. A group has as
// many lanes as one vector holds of 32-bit numbers, or fewer if the mark says so.

#include <nestsmith/backends/native/lower/bounds_proofs.h>
#include <nestsmith/backends/native/lower/callees.h>
#include <nestsmith/backends/native/lower/packed_plan.h>
#include <nestsmith/backends/native/lower/program.h>
#include <nestsmith/backends/native/lower/values.h>
#include <nestsmith/backends/native/lower/vector_plan.h>
#include <nestsmith/ir/analysis/tail_calls.h>

#include <deque>
#include <functional>

namespace nestsmith::native {

class Lowering {
 public:
  // What the lowerings of one kernel share.
  struct Shared {
    const Kernel& kernel;
    LoweringOptions options;
    Callees callees;
    // Offsets in the workspace.
    int32_t call_cells;  // the depth or the result, and then the arguments
    int32_t lane_cells;  // where lanes wait while they take turns
    Program program;
    std::vector<MachineFunction> shares;
  };
  static constexpr int32_t lane_cell_bytes = 128;

  Lowering(Shared& shared, FunctionKind kind);
  MachineFunction kernel_body() &&;
  MachineFunction function_body(const Function& function) &&;

 private:
  // A buffer in memory. One that is declared in a vector loop has a vector of lanes in place of each cell.
  struct Storage {
    const Buffer* buffer;
    std::vector<int64_t> shape;
    uint32_t id;
    int64_t bytes;
    int64_t offset;  // in the workspace: of its cells, or if it is borrowed, of a pointer to them
    bool borrowed;   // from the kernel's caller, or by a share from the kernel's body
    bool per_lane = false;
    Reg declared_mask = no_reg;
  };

  // The cell number `affine + scattered` of a buffer.
  struct Place {
    const Storage* storage;
    Value affine;
    std::optional<Value> scattered;
    Safety safety = Safety::Anywhere;
    const Exprs* indices = nullptr;  // unless it is one lane's cell

    [[nodiscard]] Type element() const { return storage->buffer->type; }
    [[nodiscard]] bool uniform() const { return !scattered && affine.uniform(); }
  };

  // The lanes that run: the first `count`, or those of them in `mask`.
  struct Live {
    int count = 1;
    Reg mask = no_reg;
    bool maybe_none = false;  // only ever so within an expression
  };

  struct Named {
    Value value;
    const Storage* storage = nullptr;
  };

  // One of the groups that run side by side.
  struct Group {
    Live live;
    std::vector<std::pair<Name, Named>> locals;
  };

  struct Induction {
    int64_t factor;
    Reg reg;
  };
  struct CountedLoop {
    Reg counter = no_reg;
    Reg first = no_reg;
    std::vector<Induction> inductions;  // multiples of the counter
  };

  struct Accumulator {
    const Store* store;
    Op op;
    Value lanes;
  };

  // What a store left in its cell, kept in a variable for the loads that would read it back.
  struct CarriedCell {
    const Store* store;
    Exprs indices;  // of those loads
    Reg variable;
    Reg from_last_iteration = no_reg;  // unless the cell is the same in every iteration
  };

  // The function whose body is being lowered, inlined or not.
  struct Invocation {
    const Function* function = nullptr;
    std::span<const Value> arguments;
  };

  // The variables of a function that runs as a loop.
  struct Turns {
    std::optional<Op> accumulates;
    Value gathered;
    std::vector<Value> parameters;
  };

  // Gives a variable a value until the end of a C++ scope.
  template <class T>
  class Override {
   public:
    Override(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
    Override(const Override&) = delete;
    Override& operator=(const Override&) = delete;
    ~Override() { variable_ = std::move(saved_); }

   private:
    T& variable_;
    T saved_;
  };

  // statements.cpp
  void lower_block(const Block& block, Scope scope);
  void lower_statement(const Stmt& stmt);
  void will_store_in(const Block& body);
  void lower_let(const Let& let);
  void lower_if(const If& branch);
  void lower_loop(const Loop& loop);
  void lower_iterations(const Loop& loop, const Value& lo, const Value& hi);
  void lower_iteration(const Loop& loop, const Value& index);
  [[nodiscard]] int32_t input_offset(size_t input) const;
  int64_t reserve(int64_t bytes);
  void declare(const Buffer& buffer, int64_t offset, bool borrowed);
  void declare_tmp(const Buffer& buffer);
  void counted_loop(const Loop& loop, const Value& lo, const Value& hi, int step, float trips,
                    const std::function<void(const Value&)>& body);
  [[nodiscard]] bool runs_at_least_once(const Loop& loop, const Value& trips) const;
  [[nodiscard]] float estimated_trips(const Loop& loop, const Value& trips) const;
  // Does code here, in a further loop of that many trips, run often enough to repay more work on it?
  [[nodiscard]] bool is_hot(float trips = 1) const { return builder_.frequency() * trips >= 32; }
  void explain_arm(const Expr& condition, bool holds, int lanes = 1) {
    builder_.explain(holds ? BlockCause::Kind::Holds : BlockCause::Kind::Fails, condition.operator->(),
                     lanes);
  }
  void spend_budget(const Value& amount);
  void open_if(Cond cond, const Value& a, const Value& b, float probability);
  uint32_t add_site(FaultSite site);
  void check(Cond fails, Reg a, Reg b, const FaultSite& site);

  // versioned_loops.cpp
  void lower_versions(const Loop& loop, const Value& lo, const Value& hi);
  [[nodiscard]] std::optional<Interval> safe_counter_values(const Loop& loop) const;
  [[nodiscard]] Scope inside_of(const Loop& loop) const;

  // carried_cells.cpp
  void lower_scalar_loop(const Loop& loop, const Value& lo, const Value& hi);
  [[nodiscard]] std::optional<Exprs> cell_to_carry(const Store& store, const Loop& loop) const;
  std::optional<Value> carried_value(Name buffer, const Exprs& indices);
  bool store_and_carry(const Store& store, const Place& place, const Value& value);

  // threaded_loops.cpp
  void lower_threaded_loop(const Loop& loop, const Value& lo, const Value& hi);
  [[nodiscard]] std::vector<Name> captured_by(const Loop& loop) const;
  MachineFunction share_of(const Loop& loop, const Lowering& outside, std::span<const Name> captured) &&;
  // May other threads be using the buffer's other cells?
  [[nodiscard]] bool is_shared(const Storage& storage) const {
    return kind_ == FunctionKind::Share && storage.borrowed;
  }

  // groups.cpp
  void lower_groups(const Loop& loop, const Value& lo, const Value& hi);
  [[nodiscard]] int groups_abreast(const Loop& loop) const;
  [[nodiscard]] bool avoids_masks(const Loop& loop) const;
  void lower_lanes(const Loop& loop, const Scope& inside, const Value& first, int count, Reg mask = no_reg);
  void enter(const Group& group);
  void lower_abreast(const Stmt& stmt);

  // packed_loops.cpp
  bool lower_packed_loop(const Loop& loop, const Value& lo, const Value& hi);
  void lower_packed_vector(const PackedPlan& packed, const Value& first);
  Reg load_packed(const PackedNode& node, int lane_bytes);

  // vector_loops.cpp
  void lower_vector_loop(const Loop& loop, const VectorPlan& plan, const Value& lo, const Value& hi);
  bool accumulate(const Store& store, const Value& value);
  Value identity(Op op, Type type);
  Value live_mask();
  Value only_live(const Value& value, const Value& otherwise);
  Live restricted_to(const Value& condition);
  void when_any_live(const std::function<void()>& body);
  Value uniform_when_live(Type type, const std::function<Value()>& compute);
  // Runs `body` on scalars for each live lane in order. Gives the lanes of its results, if there is a type
  // for them.
  Value for_each_lane(std::span<const Value> inputs, std::optional<Type> result,
                      const std::function<Value(std::span<const Value>)>& body);
  // Lanes that take turns wait in numbered slots of the workspace.
  Address lane_slot(size_t slot, Type type, const Value& lane);
  Value in_lane(const Value& input, size_t slot, const Value& lane);
  void put_lanes(size_t slot, const Value& value);
  Value get_lanes(size_t slot, Type type);
  [[nodiscard]] bool unrolls_turns() const { return live_.mask == no_reg && is_hot(); }

  // expressions.cpp
  Value lower(const Expr& expr);
  Value lower_variable(Name name);
  Value lower_sum(const Expr& expr, const Linear& sum);
  Value lower_operation(const Expr& expr, const Apply& apply);
  Value lower_cast(const Expr& operand, Type to);
  Value lower_choice(const Expr& expr, const Expr& condition, const Expr& yes, const Expr& no);
  Value lower_arm(const Expr& arm, const Expr& condition, bool holds);
  [[nodiscard]] Expr in_lower_terms(const Expr& dividend, const Expr& divisor) const;
  Value divide_in_recursion(Op op, const Value& a, const Value& b);
  Value operate(Op op, std::span<const Value> operands, bool non_negative = false);
  [[nodiscard]] Interval range_of(const Expr& expr) const;
  [[nodiscard]] bool fits_i32(const Expr& expr) const {
    return range_of(expr).within(Interval::of(Type::I32));
  }
  bool cannot_fault(const Expr& expr);
  bool worth_speculating(const Expr& expr, bool for_some_lanes);

  // functions.cpp
  Value lower_call(const Expr& expr, const Call& call);
  Value call_function(const Function& function, std::span<const Value> arguments);
  Reg depth_of_call(const Function& function);
  [[nodiscard]] Address call_cell(size_t index) const;
  void count_call(Reg depth);
  Value run_function(const Function& function, std::span<const Value> arguments, Reg depth);
  Inst branch_on(const Expr& condition, bool value);
  Value lower_turns(const TailRecursion& loop, Type type);
  void lower_turn(const Expr& expr, const Turns& turns);

  // places.cpp
  [[nodiscard]] const Storage& storage_of(Name buffer) const { return *names_.find(buffer)->storage; }
  std::optional<Exprs> overrunning_subscripts(const Storage& storage, const Exprs& indices);
  Place locate(Name buffer, const Exprs& indices, bool writes);
  void check_subscript(const Value& index, FaultSite site);
  Address address_of(const Place& place, int64_t cells_further = 0);
  std::optional<int> offset_in_block(const Place& place, int cells);
  Reg pointer_to(const Storage& storage);
  Reg induction(int64_t factor);
  static bool has_i32_offsets(const Storage& storage);

  // accesses.cpp
  Value load_from(const Place& place);
  std::optional<Value> load_nearby(const Place& place);
  std::optional<Value> load_by_halves(const Place& place);
  Value load_scattered(const Place& place);
  Value gather_narrow(const Place& place);
  Address gather_address(const Place& place, const Value& indices, int part);
  Value gather_indices(const Place& place);
  void lower_store(const Store& store);
  Value updated(Op op, const Value& cell, const Value& value);
  void update(const Place& place, std::optional<Op> op, const Value& value);
  void store_to(const Place& place, const Value& value);
  bool store_nearby(const Place& place, const Value& lanes);
  void update_in_turn(const Place& place, std::optional<Op> op, const Value& value);
  Value for_each_cell(const Place& place, const Value& value, std::optional<Type> result,
                      const std::function<Value(const Place&, const Value&)>& body);
  LaneSet live_in_part(Type type, int part);
  [[nodiscard]] bool is_whole_private_cell(const Place& place) const;

  Shared& shared_;
  FunctionKind kind_;
  const Kernel& kernel_;
  Builder builder_;
  Selector selector_;
  Values values_;
  Scope scope_;
  BoundsProofs proofs_;
  NameMap<Named> names_;
  std::deque<Storage> storages_;
  int64_t workspace_top_;
  const Stmt* stmt_ = nullptr;
  CountedLoop* loop_ = nullptr;
  Expr known_of_counter_;  // in the quick version of an innermost loop
  std::vector<CarriedCell> carried_;
  Invocation invocation_;
  Reg call_depth_ = no_reg;  // set in a function that is not inlined

  const VectorPlan* plan_ = nullptr;  // set in a vector loop
  Live live_;
  std::span<Group> abreast_;  // unless one group runs alone
  std::vector<Accumulator> accumulators_;
};

// A cell of the workspace itself.
inline Address workspace_cell(size_t offset) { return {.disp = static_cast<int32_t>(offset)}; }

// Bools are kept in memory as i32.
constexpr Type stored_as(Type type) { return type == Type::Bool ? Type::I32 : type; }

}  // namespace nestsmith::native
