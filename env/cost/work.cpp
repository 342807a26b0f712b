#include <nestsmith/env/cost/work.h>
#include <nestsmith/ir/analysis/scope.h>
#include <nestsmith/ir/traverse.h>

#include <cmath>

namespace nestsmith::cost {
namespace {

constexpr double iteration_work = 2;
constexpr double call_work = 16;
constexpr double division_work = 8;
constexpr double library_work = 64;
// A load from a place that data choose waits for memory, if the buffer is past the caches.
constexpr double most_second_level_bytes = 1 << 20;
constexpr double most_third_level_bytes = 1 << 24;
constexpr double third_level_work = 64;
constexpr double memory_work = 512;
// A callee this large is not inlined, so it pays for itself as it runs.
constexpr double most_inlined_work = 4096;
constexpr double highest_price = 1 << 26;

double work_of_node(const Expr& node) {
  const auto* apply = node.as<Apply>();
  if (apply == nullptr) return 1;
  if (is_library_function(apply->op)) return library_work;
  return apply->op == Op::Div || apply->op == Op::Mod || apply->op == Op::Sqrt ? division_work : 1;
}

// Intervals alone would not see that a tile which ends at min(N, lo + 8) is short.
double most_trips(const Expr& lo, const Expr& hi, const Scope& scope) {
  if (const Exprs* ends = operands_of(hi, Op::Min))
    return std::min(most_trips(lo, (*ends)[0], scope), most_trips(lo, (*ends)[1], scope));
  const double apart = static_cast<double>(scope.range(hi).hi) - static_cast<double>(scope.range(lo).lo);
  const bool cannot_wrap = apart < static_cast<double>(std::numeric_limits<int64_t>::max());
  return std::max(0.0, cannot_wrap ? std::min(apart, static_cast<double>(scope.range(hi - lo).hi)) : apart);
}

int64_t as_price(double work) { return static_cast<int64_t>(std::min(work, highest_price)); }

}  // namespace

// Counts the whole work of calls, or only what may be inlined.
class WorkPrices::Counter {
 public:
  Counter(const WorkPrices& prices, bool whole) : prices_(prices), whole_(whole) {}

  [[nodiscard]] double of(const Expr& expr) const {
    double work = 0;
    for_each_node(expr, [&](const Expr& node) {
      const auto* call = node.as<Call>();
      work += call != nullptr ? of_call(call->function) : work_of_node(node);
      if (const auto* read = node.as<Load>()) work += of_miss(*read);
    });
    return work;
  }

  [[nodiscard]] double outside_loops(const Block& block) const {
    double work = 0;
    for (const Stmt& stmt : block) {
      work += own(stmt);
      if (const auto* branch = stmt.as<If>())
        work += outside_loops(branch->then_body) + outside_loops(branch->else_body);
    }
    return work;
  }

  [[nodiscard]] double most(const Block& block, Scope scope) const {
    double work = 0;
    for (const Stmt& stmt : block) {
      work += own(stmt);
      if (const auto* loop = stmt.as<Loop>()) {
        const double trips = most_trips(loop->lo, loop->hi, scope);
        if (trips > 0)
          work += trips * (iteration_work + most_inside(loop->body, [&] { return scope.inside(*loop); }));
      } else if (const auto* branch = stmt.as<If>()) {
        work += std::max(most(branch->then_body, scope), most(branch->else_body, scope));
      } else if (is_declaration(stmt)) {
        scope = scope.after(stmt);
      }
    }
    return work;
  }

 private:
  // A scope is worth making only for further loops.
  [[nodiscard]] double most_inside(const Block& body, const auto& scope) const {
    const bool has_loop = std::ranges::any_of(body, [](const Stmt& stmt) { return stmt->has_loop; });
    return has_loop ? most(body, scope()) : outside_loops(body);
  }

  [[nodiscard]] double own(const Stmt& stmt) const {
    double work = 1;
    for_each_expr(stmt, [&](const Expr& expr) { work += of(expr); });
    return work;
  }

  [[nodiscard]] double of_miss(const Load& read) const {
    const double* work = prices_.miss_work_.find(read.buffer);
    const auto is_irregular = [&](const Expr& index) { return prices_.comes_from_data(index); };
    return work != nullptr && std::ranges::any_of(read.indices, is_irregular) ? *work : 0;
  }

  [[nodiscard]] double of_call(Name function) const {
    const double* known = prices_.call_work_.find(function);
    const double work = known != nullptr ? *known : INFINITY;
    return whole_ ? work : std::isinf(work) ? 1 : std::min(work, most_inlined_work);
  }

  const WorkPrices& prices_;
  bool whole_;
};

bool WorkPrices::comes_from_data(const Expr& expr) const {
  bool found = !expr->pure();
  for_each_node(expr, [&](const Expr& node) {
    found = found || (node.as<Var>() != nullptr && data_lets_.find(node.as<Var>()->name) != nullptr);
  });
  return found;
}

void WorkPrices::note_large_buffers() {
  const Scope sizes(kernel_, Sizes::Current);
  const auto note = [&](const Buffer& buffer) {
    double bytes = bytes_of(buffer.type);
    for (const Expr& dim : buffer.dims) bytes *= static_cast<double>(sizes.range(dim).hi);
    if (bytes > most_second_level_bytes)
      miss_work_[buffer.name] = bytes > most_third_level_bytes ? memory_work : third_level_work;
  };
  for (const Buffer& argument : kernel_->arguments) note(argument);
  for_each_stmt(kernel_->body, [&](const Stmt& stmt) {
    if (const auto* tmp = stmt.as<Buffer>()) note(*tmp);
    const auto* let = stmt.as<Let>();
    if (let != nullptr && !is_float(let->value.type()) && comes_from_data(let->value))
      data_lets_[let->name] = 1;
  });
}

// Callees come before their callers. A function that never becomes ready leads to recursion.
WorkPrices::WorkPrices(const Kernel& kernel) : kernel_(kernel) {
  note_large_buffers();
  const std::vector<Function>& functions = kernel->functions;
  std::vector<int> waiting(functions.size());
  NameMap<std::vector<size_t>> callers;
  std::vector<size_t> ready;
  for (size_t i = 0; i < functions.size(); ++i) {
    for_each_node(functions[i].body, [&](const Expr& node) {
      if (const auto* call = node.as<Call>()) {
        callers[call->function].push_back(i);
        ++waiting[i];
      }
    });
    if (waiting[i] == 0) ready.push_back(i);
  }
  while (!ready.empty()) {
    const Function& function = functions[ready.back()];
    ready.pop_back();
    const double work = call_work + Counter(*this, true).of(function.body);
    call_work_[function.name] = std::min(work, 1e100);
    for (const size_t caller : callers[function.name]) {
      if (--waiting[caller] == 0) ready.push_back(caller);
    }
  }
}

int64_t WorkPrices::of(const Loop& loop) const {
  return as_price(iteration_work + Counter(*this, false).outside_loops(loop.body));
}

int64_t WorkPrices::of(const Function& function) const {
  return as_price(call_work + Counter(*this, false).of(function.body));
}

double WorkPrices::most_work() const {
  return Counter(*this, true).most(kernel_->body, Scope(kernel_, Sizes::Current));
}

}  // namespace nestsmith::cost
