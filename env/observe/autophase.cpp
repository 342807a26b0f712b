#include <nestsmith/env/cost/costs.h>
#include <nestsmith/env/observe/autophase.h>
#include <nestsmith/env/observe/loop_context.h>
#include <nestsmith/ir/traverse.h>

#include <cmath>

namespace nestsmith {
namespace {

// clang-format off
constexpr auto structure_names = std::to_array<std::string_view>({
    "TotalInsts", "Statements", "Loops", "InnermostLoops", "LoopDepth", "PerfectNests", "ShortLoops",
    "DataDependentLoops", "VectorLoops", "ParallelLoops", "IndependentLoops", "Log2Iterations", "InnermostInsts",
    "Branches", "HintedBranches", "BranchesInLoops", "Selects", "Comparisons",
    "Functions", "MovableFunctions", "IterativeFunctions", "SelfCalls", "Calls", "CallsInLoops", "ConstantArguments",
    "Lets", "Tmps", "ScalarTmps", "UnreadDeclarations", "Loads", "Stores", "Updates",
    "InvariantAccesses", "UnitAccesses", "StridedAccesses", "IrregularAccesses",
    "FloatOps", "IntegerOps", "Multiplications", "Divisions", "MulDivByConstant", "Shifts", "Casts", "LibraryOps",
    "Constants", "ConstantOps", "InvariantOps", "RepeatedOps", "IndexSums", "Arguments", "Relaxed",
});
// clang-format on
static_assert(structure_names.size() == Autophase::FirstStage);

bool is_literal(const Expr& expr) { return expr.as<Const>() != nullptr; }

class StructureCounter {
  using enum Autophase::Count;

 public:
  StructureCounter(const KernelData& kernel, std::vector<int64_t>& counts)
      : context_(kernel), counts_(counts) {
    walk(kernel.body, 1);
    counts_[Log2Iterations] = std::lround(std::log2(1 + std::min(iterations_, 0x1p64)));
    for (const Function& function : kernel.functions) {
      add(MovableFunctions, function.movable);
      add(IterativeFunctions, function.iterative);
      function_ = function.name;
      visit(function.body);
    }
  }

 private:
  enum class Use : uint8_t { Elsewhere, Unread, Read };

  void add(Autophase::Count count, bool holds = true) { counts_[count] += static_cast<int64_t>(holds); }

  void declare(Name name) {
    uses_[name] = Use::Unread;
    add(UnreadDeclarations);
  }

  void use(Name name) {
    Use& state = uses_[name];
    if (state != Use::Unread) return;
    state = Use::Read;
    --counts_[UnreadDeclarations];
  }

  void count_access(const Exprs& indices) {
    if (depth_ == 0) return;
    ++counts_[InvariantAccesses + static_cast<size_t>(context_.motion_of_cell(indices).along(depth_ - 1))];
  }

  void count_operation(Op op, Type type, bool has_literal) {
    const bool divides = op == Op::Div || op == Op::Mod;
    add(is_float(type) ? FloatOps : IntegerOps);
    add(Selects, op == Op::Select);
    add(Comparisons, is_comparison(op));
    add(Multiplications, op == Op::Mul || op == Op::Fma);
    add(Divisions, divides);
    add(ByConstant, has_literal && (divides || op == Op::Mul));
    add(Shifts, op >= Op::Shl && op <= Op::UShr);
    add(Casts, op == Op::Cast);
    add(LibraryOps, is_library_function(op));
  }

  // A small table of recent hashes, so a repeat far away may be missed.
  void count_repeat(const Expr& expr) {
    uint64_t& recent = recent_[expr->hash % recent_.size()];
    add(RepeatedOps, recent == expr->hash);
    recent = expr->hash;
  }

  // Does the value change with the innermost loop? Anything that a loop declares or may store to is taken to.
  bool visit(const Expr& expr) {
    bool varies = false;
    for_each_child(expr, [&](const Expr& child) { varies |= visit(child); });
    if (is_literal(expr)) {
      add(Constants);
    } else if (const auto* var = expr.as<Var>()) {
      if (function_.empty()) use(var->name);
      return (var->name.bit() & varying_) != 0;
    } else if (const auto* read = expr.as<Load>()) {
      add(Loads);
      use(read->buffer);
      count_access(read->indices);
      return varies || (read->buffer.bit() & varying_) != 0;
    } else if (const auto* callee = expr.as<Call>()) {
      add(Calls);
      add(CallsInLoops, depth_ > 0);
      add(SelfCalls, callee->function == function_);
      counts_[ConstantArguments] += std::ranges::count_if(callee->args, is_literal);
    } else if (const auto* apply = expr.as<Apply>()) {
      count_operation(apply->op, apply->args.back().type(), std::ranges::any_of(apply->args, is_literal));
      add(ConstantOps, std::ranges::all_of(apply->args, is_literal));
    } else {
      add(IndexSums);
    }
    if (expr.as<Apply>() != nullptr || expr.as<Call>() != nullptr) {
      add(InvariantOps, depth_ > 0 && !varies);
      count_repeat(expr);
    }
    return varies;
  }

  void visit_loop(const Stmt& stmt, double runs) {
    constexpr double short_trips = 8;
    const Loop& loop = *stmt.as<Loop>();
    const std::optional<double> trips = context_.enter(loop, depth_);
    const double iterations = std::min(runs * trips.value_or(assumed_trips), 0x1p64);
    add(Loops);
    add(PerfectNests, loop.body.size() == 1 && loop.body[0].as<Loop>() != nullptr);
    add(ShortLoops, trips && *trips <= short_trips);
    add(DataDependentLoops, !trips);
    add(VectorLoops, loop.marks.vector != 0);
    add(ParallelLoops, loop.marks.parallel);
    add(IndependentLoops, loop.marks.independent);
    counts_[LoopDepth] = std::max<int64_t>(counts_[LoopDepth], depth_ + 1);
    if (stmt->loop_depth == 1) {
      add(InnermostLoops);
      counts_[InnermostInstructions] += size_of(loop.body);
      iterations_ += iterations / std::max(loop.marks.vector, 1);
    }
    const uint64_t outside = std::exchange(varying_, loop.var.bit());
    for_each_stmt(loop.body, [&](const Stmt& inner) {
      if (const auto* store = inner.as<Store>()) varying_ |= store->buffer.bit();
      if (const auto* let = inner.as<Let>()) varying_ |= let->name.bit();
    });
    ++depth_;
    walk(loop.body, iterations);
    --depth_;
    varying_ = outside;
  }

  void walk(const Block& block, double runs) {
    for (const Stmt& stmt : block) {
      add(Statements);
      if (const auto* tmp = stmt.as<Buffer>()) {
        add(Tmps);
        add(ScalarTmps, tmp->dims.empty());
        declare(tmp->name);
        continue;
      }
      for_each_expr(stmt, [&](const Expr& expr) { visit(expr); });
      if (const auto* store = stmt.as<Store>()) {
        add(Stores);
        add(Updates, store->update.has_value());
        count_access(store->indices);
        if (store->update) count_operation(*store->update, store->value.type(), is_literal(store->value));
      } else if (const auto* let = stmt.as<Let>()) {
        add(Lets);
        declare(let->name);
        context_.bind(*let);
      } else if (const auto* branch = stmt.as<If>()) {
        add(Branches);
        add(HintedBranches, branch->likelihood != Likelihood::Unknown);
        add(BranchesInLoops, depth_ > 0);
        walk(branch->then_body, runs);
        walk(branch->else_body, runs);
      } else {
        visit_loop(stmt, runs);
      }
    }
  }

  LoopContext context_;
  std::vector<int64_t>& counts_;
  NameMap<Use> uses_;
  std::array<uint64_t, 256> recent_{};
  Name function_;
  int depth_ = 0;
  uint64_t varying_ = 0;  // Name::bit() of what may change in the innermost loop
  double iterations_ = 0;
};

}  // namespace

const std::vector<std::string>& autophase_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all(structure_names.begin(), structure_names.end());
    for (const std::string_view stage : stage_names) all.push_back(std::string("Stage_").append(stage));
    return all;
  }();
  return names;
}

Autophase::Autophase(const Kernel& kernel) : counts(FirstStage + stage_names.size()) {
  const StructureCounter counter(*kernel, counts);
  counts[Instructions] = ir_instruction_count(kernel);
  counts[Functions] = std::ssize(kernel->functions);
  counts[Arguments] = std::ssize(kernel->arguments);
  counts[Relaxed] = kernel->relaxed ? 1 : 0;
  for (size_t stage = 0; stage < stage_names.size(); ++stage)
    counts[FirstStage + stage] = kernel->without[stage] ? 0 : 1;
  for (int64_t& count : counts) count = std::min(count, max_autophase_count);
}

}  // namespace nestsmith
