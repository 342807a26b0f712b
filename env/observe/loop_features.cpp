#include <nestsmith/env/observe/loop_context.h>
#include <nestsmith/env/observe/loop_features.h>
#include <nestsmith/ir/traverse.h>

#include <cmath>

namespace nestsmith {
namespace {

// clang-format off
enum class LoopColumn : uint8_t {
  Present, Depth, Parent, Innermost, PerfectlyNested, FollowedByLoop, Triangular, DataDependent,
  Parallel, Independent,
  // From here on a cell holds log2(1 + n).
  VectorWidth, Trips, Iterations, BodySize, InnerLoops, Branches, Lets, Tmps, Calls, FloatOps, IntegerOps,
  LibraryOps, Reductions,
  // Each four are in the order of StrideClass.
  Loads, UnitLoads, StridedLoads, IrregularLoads, Stores, UnitStores, StridedStores, IrregularStores,
  Count,
};

constexpr auto loop_columns = std::to_array<std::string_view>({
    "present", "depth", "parent", "innermost", "perfectly_nested", "followed_by_loop", "triangular",
    "data_dependent", "parallel", "independent",
    "vector_width", "trips", "iterations", "body_size", "inner_loops", "branches", "lets", "tmps", "calls",
    "float_ops", "integer_ops", "library_ops", "reductions",
    "invariant_loads", "unit_loads", "strided_loads", "irregular_loads",
    "invariant_stores", "unit_stores", "strided_stores", "irregular_stores",
});
// clang-format on
static_assert(loop_columns.size() == static_cast<size_t>(LoopColumn::Count));

class LoopTable {
 public:
  explicit LoopTable(const KernelData& kernel) : context_(kernel) { walk(kernel.body, 1); }

  NdArray<float> finish() && {
    for (int slot = 0; slot < slots_; ++slot) {
      for (auto column = static_cast<size_t>(LoopColumn::VectorWidth); column < loop_columns.size();
           ++column) {
        float& cell = row(slot)[column];
        if (cell != 0) cell = std::min(std::log2(1 + cell), max_loop_feature);
      }
    }
    return {{max_loop_slots, loop_columns.size()}, std::move(cells_)};
  }

 private:
  float* row(int slot) { return &cells_[slot * loop_columns.size()]; }
  float& at(int slot, LoopColumn column) { return row(slot)[static_cast<size_t>(column)]; }

  // For every enclosing loop that has a slot.
  void tally(LoopColumn column) {
    for (int depth = 0; depth < open_; ++depth) ++at(open_slots_[depth], column);
  }

  void tally_access(LoopColumn first, const Motion& motion) {
    for (int depth = 0; depth < open_; ++depth) {
      ++row(open_slots_[depth])[static_cast<size_t>(first) + static_cast<size_t>(motion.along(depth))];
    }
  }

  void tally_operation(Op op, Type type) {
    if (is_library_function(op)) return tally(LoopColumn::LibraryOps);
    tally(is_float(type) ? LoopColumn::FloatOps : LoopColumn::IntegerOps);
  }

  void visit(const Expr& expr) {
    if (const auto* read = expr.as<Load>()) {
      tally_access(LoopColumn::Loads, context_.motion_of_cell(read->indices));
    } else if (const auto* apply = expr.as<Apply>()) {
      tally_operation(apply->op, apply->args.back().type());
    } else if (expr.as<Call>() != nullptr) {
      tally(LoopColumn::Calls);
    } else if (expr->depth <= 2) {
      return;  // most subscripts are sums of variables
    }
    for_each_child(expr, [&](const Expr& child) { visit(child); });
  }

  void visit(const Store& store) {
    const Motion motion = context_.motion_of_cell(store.indices);
    tally_access(LoopColumn::Stores, motion);
    if (!store.update) return;
    tally_operation(*store.update, store.value.type());
    for (int depth = 0; depth < open_; ++depth) {
      if (motion.along(depth) == StrideClass::Invariant) ++at(open_slots_[depth], LoopColumn::Reductions);
    }
  }

  void describe(const Stmt& stmt, int slot, bool followed_by_loop) {
    const Loop& loop = *stmt.as<Loop>();
    const auto set = [&](LoopColumn column, auto value) { at(slot, column) = static_cast<float>(value); };
    set(LoopColumn::Present, 1);
    set(LoopColumn::Depth, depth_);
    set(LoopColumn::Parent, open_ == 0 ? 0 : open_slots_[open_ - 1] + 1);
    set(LoopColumn::Innermost, stmt->loop_depth == 1);
    set(LoopColumn::PerfectlyNested, loop.body.size() == 1 && loop.body[0].as<Loop>() != nullptr);
    set(LoopColumn::FollowedByLoop, followed_by_loop);
    set(LoopColumn::Triangular, (context_.motion_of(loop.lo).any() | context_.motion_of(loop.hi).any()) != 0);
    set(LoopColumn::Parallel, loop.marks.parallel);
    set(LoopColumn::Independent, loop.marks.independent);
    set(LoopColumn::VectorWidth, loop.marks.vector);
    set(LoopColumn::BodySize, size_of(loop.body));
  }

  void visit_loop(const Stmt& stmt, double runs, bool followed_by_loop) {
    constexpr double most = 0x1p64;
    const Loop& loop = *stmt.as<Loop>();
    tally(LoopColumn::InnerLoops);
    const std::optional<double> known_trips = context_.enter(loop, depth_);
    const double trips = std::min(known_trips.value_or(assumed_trips), most);
    const double iterations = std::min(runs * trips, most);
    const bool has_slot = slots_ < max_loop_slots;
    if (has_slot) {
      const int slot = slots_++;
      describe(stmt, slot, followed_by_loop);
      at(slot, LoopColumn::DataDependent) = known_trips ? 0 : 1;
      at(slot, LoopColumn::Trips) = static_cast<float>(trips);
      at(slot, LoopColumn::Iterations) = static_cast<float>(iterations);
      open_slots_[open_++] = slot;
    }
    ++depth_;
    walk(loop.body, iterations);
    --depth_;
    if (has_slot) --open_;
  }

  void walk(const Block& block, double runs) {
    for (size_t at = 0; at < block.size() && (open_ > 0 || slots_ < max_loop_slots); ++at) {
      const Stmt& stmt = block[at];
      if (stmt.as<Buffer>() != nullptr) {
        tally(LoopColumn::Tmps);
        continue;
      }
      for_each_expr(stmt, [&](const Expr& expr) { visit(expr); });
      if (const auto* store = stmt.as<Store>()) {
        visit(*store);
      } else if (const auto* let = stmt.as<Let>()) {
        tally(LoopColumn::Lets);
        context_.bind(*let);
      } else if (const auto* branch = stmt.as<If>()) {
        tally(LoopColumn::Branches);
        walk(branch->then_body, runs);
        walk(branch->else_body, runs);
      } else {
        visit_loop(stmt, runs, at + 1 < block.size() && block[at + 1].as<Loop>() != nullptr);
      }
    }
  }

  LoopContext context_;
  std::vector<float> cells_ = std::vector<float>(max_loop_slots * loop_columns.size());
  int slots_ = 0;
  int depth_ = 0;
  // The enclosing loops that have a slot, which are always the outermost ones.
  std::array<int, max_loop_slots> open_slots_{};
  int open_ = 0;
};

}  // namespace

std::span<const std::string_view> loop_feature_names() { return loop_columns; }

NdArray<float> loop_features(const Kernel& kernel) { return LoopTable(*kernel).finish(); }

}  // namespace nestsmith
