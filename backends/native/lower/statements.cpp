// Lowering of whole programs, and of statements other than stores and vector loops.

#include <nestsmith/backends/native/lower/lowering.h>
#include <nestsmith/backends/native/runtime/workspace.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::native {
namespace {

constexpr int64_t cache_line = 64;
constexpr float likely = 0.9F;
constexpr float unknown_trips = 16;

int64_t whole_lines(int64_t bytes) { return (bytes + cache_line - 1) / cache_line * cache_line; }

float probability_of(Likelihood likelihood) {
  return likelihood == Likelihood::Unknown ? 0.5F : likelihood == Likelihood::Likely ? likely : 1 - likely;
}

}  // namespace

Program lower(const Kernel& kernel, const LoweringOptions& options) {
  size_t most_operands = 3;
  for (const Function& function : kernel->functions)
    most_operands = std::max(most_operands, function.parameters.size());
  const auto slots = static_cast<int64_t>(most_operands + 1);
  constexpr int32_t call_cells = sizeof(WorkspaceHeader);
  const auto lane_cells = static_cast<int32_t>(whole_lines(call_cells + 8 * slots));
  Lowering::Shared shared{kernel, options, Callees(kernel), call_cells, lane_cells};
  Program& program = shared.program;
  program.inputs_offset = static_cast<int32_t>(lane_cells + slots * Lowering::lane_cell_bytes);
  program.functions.push_back(Lowering(shared, FunctionKind::Body).kernel_body());
  // The list grows as functions turn out to be called.
  for (size_t next = 0; next < shared.callees.called().size(); ++next) {
    program.functions.push_back(
        Lowering(shared, FunctionKind::Callee).function_body(*shared.callees.called()[next]));
  }
  std::ranges::move(shared.shares, std::back_inserter(program.functions));
  return std::move(program);
}

Lowering::Lowering(Shared& shared, FunctionKind kind)
    : shared_(shared),
      kind_(kind),
      kernel_(shared.kernel),
      builder_({kernel_->runs(Stage::ValueNumbering), kernel_->runs(Stage::InvariantHoisting)}),
      selector_(builder_, shared.options.isa, kernel_->runs(Stage::StrengthReduction)),
      values_(builder_, selector_),
      scope_(kernel_, Sizes::Current),
      workspace_top_(shared.program.inputs_offset) {
  for (const Size& size : kernel_->sizes) names_[size.name].value = Value::integer(size.value);
}

MachineFunction Lowering::kernel_body() && {
  reserve(8 * std::ssize(kernel_->arguments));
  for (size_t i = 0; i < kernel_->arguments.size(); ++i)
    declare(kernel_->arguments[i], input_offset(i), true);
  lower_block(kernel_->body, scope_);
  return std::move(builder_).finish(kind_);
}

int32_t Lowering::input_offset(size_t input) const {
  return shared_.program.inputs_offset + static_cast<int32_t>(8 * input);
}

// Gives the offset of that much of the workspace.
int64_t Lowering::reserve(int64_t bytes) {
  const int64_t offset = std::exchange(workspace_top_, workspace_top_ + whole_lines(bytes));
  int64_t& most = kind_ == FunctionKind::Share ? shared_.program.share_bytes : shared_.program.body_bytes;
  most = std::max(most, workspace_top_);
  return offset;
}

void Lowering::declare(const Buffer& buffer, int64_t offset, bool borrowed) {
  std::vector<int64_t> shape = shape_of(kernel_, buffer);
  const bool per_lane = plan_ != nullptr;
  const int64_t bytes =
      cells_in(shape) * bytes_of(buffer.type) * (per_lane ? selector_.lanes_of(Type::I32) : 1);
  storages_.push_back(
      {&buffer, std::move(shape), builder_.new_buffer(bytes), bytes, offset, borrowed, per_lane, live_.mask});
  names_[buffer.name].storage = &storages_.back();
}

void Lowering::declare_tmp(const Buffer& buffer) {
  declare(buffer, workspace_top_, false);
  builder_.effect({.kind = Kind::Declare, .target = storages_.back().id});
  reserve(storages_.back().bytes);
}

void Lowering::lower_block(const Block& block, Scope scope) {
  const Override in_scope(scope_, std::move(scope));
  for (const Stmt& stmt : block) {
    const Override in_statement(stmt_, &stmt);
    builder_.next_statement();
    abreast_.empty() ? lower_statement(stmt) : lower_abreast(stmt);
    if (stmt.as<Let>() != nullptr || stmt.as<Buffer>() != nullptr) scope_ = scope_.after(stmt);
  }
  builder_.next_statement();
}

void Lowering::lower_statement(const Stmt& stmt) {
  std::visit(
      Overloaded{[&](const Store& store) { lower_store(store); }, [&](const Loop& loop) { lower_loop(loop); },
                 [&](const If& branch) { lower_if(branch); }, [&](const Let& let) { lower_let(let); },
                 [&](const Buffer& buffer) { declare_tmp(buffer); }},
      stmt->kind);
}

void Lowering::lower_let(const Let& let) {
  Value value = lower(let.value);
  // Unless it is shared and hoisted, a sum that was left for its users to compute would be computed by each.
  const bool may_wait = kernel_->runs(Stage::ValueNumbering) && kernel_->runs(Stage::InvariantHoisting);
  if (value.form == Form::Affine && value.term_count > 0 && !may_wait) {
    const Value computed = Value::scalar(Type::I64, values_.in_register(value));
    value = values_.add_scaled({.stride = value.stride}, computed, 1);
  }
  if (!kernel_->runs(Stage::DeadValueRemoval)) {
    builder_.keep(value.lo);
    builder_.keep(value.hi);
    for (const ScaledReg& term : values_.terms_of(value)) builder_.keep(term.reg);
  }
  names_[let.name].value = value;
}

void Lowering::lower_if(const If& branch) {
  const Value condition = lower(branch.condition);
  const auto arm = [&](bool holds) {
    lower_block(holds ? branch.then_body : branch.else_body, scope_.given(branch.condition, holds));
  };
  const bool has_else = !branch.else_body.empty();
  if (!condition.uniform()) {
    for (const bool holds : {true, false}) {
      if (!holds && !has_else) break;
      const Override masked(live_,
                            restricted_to(holds ? condition : values_.apply(Op::Not, {&condition, 1})));
      when_any_live([&] {
        explain_arm(branch.condition, holds, live_.count);
        arm(holds);
      });
    }
    return;
  }
  if (const std::optional<int64_t> known = selector_.constant_in(condition.lo)) return arm(*known != 0);

  // The likelier arm goes first, where no branch is taken to reach it. The other goes out of line.
  const bool first = !has_else || branch.likelihood != Likelihood::Unlikely;
  const float probability = probability_of(branch.likelihood);
  builder_.open_if(selector_.branch_if(condition.lo, !first), first ? probability : 1 - probability);
  explain_arm(branch.condition, first);
  arm(first);
  if (has_else) {
    builder_.open_else();
    arm(!first);
  }
  builder_.close_if();
}

void Lowering::lower_loop(const Loop& loop) {
  const Value lo = lower(loop.lo);
  const Value hi = lower(loop.hi);
  const Value trips = values_.add_scaled(hi, lo, -1);
  const bool constant = lo.is_integer_constant() && hi.is_integer_constant();
  if (constant && hi.constant <= lo.constant) return;
  const bool guarded = !constant && !runs_at_least_once(loop, trips);
  if (guarded) {
    open_if(Cond::Lt, lo, hi, likely);
    builder_.explain(BlockCause::Kind::HasGroup, &loop);
  }
  spend_budget(trips);
  const bool threaded = loop.marks.parallel && shared_.options.threaded && kind_ == FunctionKind::Body &&
                        plan_ == nullptr && !(trips.is_integer_constant() && trips.constant == 1);
  threaded ? lower_threaded_loop(loop, lo, hi) : lower_versions(loop, lo, hi);
  if (guarded) builder_.close_if();
}

// There is one at least.
void Lowering::lower_iterations(const Loop& loop, const Value& lo, const Value& hi) {
  const Value trips = values_.add_scaled(hi, lo, -1);
  std::optional<VectorPlan> plan;
  if (trips.is_integer_constant() && trips.constant == 1) {
    lower_iteration(loop, lo);
  } else if (loop.marks.vector > 1 && plan_ == nullptr && plan.emplace(loop, scope_).feasible()) {
    lower_vector_loop(loop, *plan, lo, hi);
  } else {
    lower_scalar_loop(loop, lo, hi);
  }
}

void Lowering::lower_iteration(const Loop& loop, const Value& index) {
  names_[loop.var].value = index;
  lower_block(loop.body, inside_of(loop));
}

bool Lowering::runs_at_least_once(const Loop& loop, const Value& trips) const {
  const Interval lo = scope_.range(loop.lo);
  if (!trips.is_integer_constant()) return lo.hi < scope_.range(loop.hi).lo;
  return trips.constant > 0 && lo.hi <= std::numeric_limits<int64_t>::max() - trips.constant;
}

float Lowering::estimated_trips(const Loop& loop, const Value& trips) const {
  if (trips.is_integer_constant()) return std::max(1.0F, static_cast<float>(trips.constant));
  const Interval span = scope_.range(loop.hi - loop.lo);
  if (span.hi >= limits::size_value) return unknown_trips;
  return std::max(1.0F,
                  (static_cast<float>(std::max<int64_t>(span.lo, 0)) + static_cast<float>(span.hi)) / 2);
}

void Lowering::will_store_in(const Block& body) {
  for_each_stmt(body, [&](const Stmt& stmt) {
    const auto* store = stmt.as<Store>();
    const Named* named = store != nullptr ? names_.find(store->buffer) : nullptr;
    if (named != nullptr) builder_.will_store(named->storage->id);
  });
}

// Runs at least once.
void Lowering::counted_loop(const Loop& loop, const Value& lo, const Value& hi, int step, float trips,
                            const std::function<void(const Value&)>& body) {
  const Reg end = values_.in_register(hi);
  CountedLoop counted{.first = values_.in_register(lo)};
  builder_.open_loop(trips);
  builder_.explain(BlockCause::Kind::Iteration, &loop, step);
  counted.counter = builder_.counter(counted.first);
  will_store_in(loop.body);
  for (const Group& group : abreast_) {
    enter(group);
    will_store_in(loop.body);
  }
  {
    const Override innermost(loop_, &counted);
    // No access moves into or out of the loop from here, so later temporaries may reuse the body's bytes.
    const Override reclaimed(workspace_top_, workspace_top_);
    body(values_.add_scaled({}, Value::scalar(Type::I64, counted.counter), 1));
  }
  counted.inductions.push_back({1, counted.counter});
  const Reuse usual = builder_.set_reuse({});
  for (const auto [factor, reg] : counted.inductions) {
    builder_.assign(reg, selector_.by_constant(Op::Add, {Type::I64}, reg, wrapping_product(factor, step)));
  }
  builder_.set_reuse(usual);
  builder_.close_loop(selector_.test(Kind::Branch, Cond::Lt, Type::I64, counted.counter, end));
}

void Lowering::spend_budget(const Value& amount) {
  if (!shared_.options.counts_budget) return;
  const Address cell = workspace_cell(offsetof(WorkspaceHeader, budget));
  Reg wanted = values_.in_register(amount);
  const Reg left = selector_.load(Type::I64, cell);
  check(Cond::Below, left, wanted, {.kind = Fault::Kind::Budget});
  if (const BudgetPrices* prices = shared_.options.prices) {
    // The first check keeps this product from wrapping.
    const Function* function = invocation_.function;
    const int64_t price = function != nullptr ? prices->of(*function) : prices->of(*stmt_->as<Loop>());
    wanted = selector_.apply(Op::Mul, {Type::I64}, wanted, selector_.integer({Type::I64}, price));
    check(Cond::Below, left, wanted, {.kind = Fault::Kind::Budget});
  }
  selector_.store(Type::I64, cell, selector_.apply(Op::Sub, {Type::I64}, left, wanted));
}

void Lowering::open_if(Cond cond, const Value& a, const Value& b, float probability) {
  const Reg first = values_.in_register(a);
  builder_.open_if(selector_.test(Kind::Branch, opposite(cond), a.type, first, values_.in_register(b)),
                   probability);
}

uint32_t Lowering::add_site(FaultSite site) {
  site.stmt = stmt_;
  shared_.program.sites.push_back(site);
  return static_cast<uint32_t>(shared_.program.sites.size() - 1);
}

void Lowering::check(Cond fails, Reg a, Reg b, const FaultSite& site) {
  Inst inst = selector_.test(Kind::Check, fails, Type::I64, a, b);
  inst.target = add_site(site);
  builder_.check(inst);
}

}  // namespace nestsmith::native
