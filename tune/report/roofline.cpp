#include <fmt/format.h>
#include <nestsmith/env/cost/model/profile.h>
#include <nestsmith/env/measure.h>
#include <nestsmith/ir/analysis/calls.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/tune/report/roofline.h>

namespace nestsmith::tuning {
namespace {

constexpr double beyond_caches = 256 << 20;

class OperationCounter {
 public:
  explicit OperationCounter(const Kernel& kernel) : kernel_(kernel), profile_(cost::profile_of(kernel, {})) {
    add(kernel->body, 1);
  }

  [[nodiscard]] KernelDemand demand() const {
    const double singles = counts_[static_cast<size_t>(Type::F32)];
    const double doubles = counts_[static_cast<size_t>(Type::F64)];
    if (singles + doubles > 0) return {singles >= doubles ? Type::F32 : Type::F64, singles + doubles};
    return {Type::I32, std::ranges::fold_left(counts_, 0.0, std::plus())};
  }

 private:
  [[nodiscard]] double mean_trips(const Loop& loop) const {
    const auto found = profile_.loops.find(&loop);
    if (found == profile_.loops.end()) return 0;
    double weights = 0;
    double trips = 0;
    for (const auto& sample : found->second.samples) {
      weights += sample.weight;
      trips += sample.weight * static_cast<double>(sample.trips);
    }
    return weights > 0 ? trips / weights : 0;
  }

  void add(const Block& block, double runs) {
    for (const Stmt& stmt : block) {
      if (const auto* loop = stmt.as<Loop>()) {
        add(loop->body, runs * mean_trips(*loop));
      } else if (const auto* branch = stmt.as<If>()) {
        const double chance = profile_.chance_of(branch->condition.operator->()).value_or(0.5);
        add(branch->condition, runs);
        add(branch->then_body, runs * chance);
        add(branch->else_body, runs * (1 - chance));
      } else if (const auto* store = stmt.as<Store>()) {
        if (store->update) counts_[static_cast<size_t>(store->value.type())] += runs;
        add(store->value, runs);
      } else if (const auto* let = stmt.as<Let>()) {
        add(let->value, runs);
      }
    }
  }

  void add(const Expr& expr, double runs) {
    if (expr.as<Load>() != nullptr) return;
    if (const auto* callee = expr.as<Call>(); callee != nullptr && depth_ < deepest_call) {
      depth_ += may_recurse(*kernel_, callee->function) ? deepest_call : 1;
      add(kernel_->function(callee->function)->body, runs);
      depth_ -= may_recurse(*kernel_, callee->function) ? deepest_call : 1;
    }
    if (const auto* node = expr.as<Apply>(); node != nullptr && node->op != Op::Cast && !is_lazy(node->op)) {
      const Type type = node->args[0].type();
      const bool is_index = expr->pure() && (type == Type::I64 || type == Type::Bool);
      if (!is_index) counts_[static_cast<size_t>(type)] += runs * (node->op == Op::Fma ? 2 : 1);
    }
    for_each_child(expr, [&](const Expr& child) { add(child, runs); });
  }

  static constexpr int deepest_call = 4;

  const Kernel& kernel_;
  cost::Profile profile_;
  std::array<double, type_names.size()> counts_{};
  int depth_ = 0;
};

// The arguments are zeros, which are quick to make and keep floats from overflowing.
double seconds_of_text(const std::string& text, int threads) {
  const Kernel kernel = parse_kernel(text);
  Arguments arguments;
  for (const Buffer& argument : kernel->arguments)
    arguments.emplace_back(argument.type, shape_of(kernel, argument));
  const NativeKernel code(kernel, {.threads = threads});
  const std::vector<void*> pointers = pointers_to(arguments);
  return time_calls([&] { (void)code.run(pointers); }, {}, {.samples = 3, .least_time = Seconds(0.1)})
      .seconds;
}

// Twelve chains in registers are enough to hide the latency of each operation.
double peak_operations(Type type, int threads) {
  constexpr int rows = 6;
  constexpr int turns = 20000;
  const int lanes = (default_isa() == Isa::Avx512 ? 128 : 64) / bytes_of(type);
  const auto for_rows = [&](std::string_view statement) {
    std::string text;
    for (int row = 0; row < rows; ++row) {
      text += fmt::format("for j in 0..{0} vector {0} {{ {1} }}\n", lanes,
                          fmt::format(fmt::runtime(statement), row));
    }
    return text;
  };
  const int shares = 4 * threads;
  const std::string text = fmt::format(
      "kernel peak() {{ in a: {0}; in b: {0}; inout X: {0}[{1}, {2}, {3}]\n"
      "for p in 0..{1} parallel {{ tmp T: {0}[{2}, {3}]\n{4}for k in 0..{5} {{\n{6}}}\n{7}}} }}",
      name_of(type), shares, rows, lanes, for_rows("T[{0}, j] = X[p, {0}, j]"), turns,
      for_rows(is_float(type) ? "T[{0}, j] = fma(a, b, T[{0}, j])" : "T[{0}, j] = (T[{0}, j] + a) ^ b"),
      for_rows("X[p, {0}, j] = T[{0}, j]"));
  return 2.0 * shares * turns * rows * lanes / seconds_of_text(text, threads);
}

// The better of reading alone, and of reading and writing back. Small arrays are swept many times, so that
// starting a run counts for little.
double bandwidth(double bytes, int threads) {
  const auto rows = static_cast<int64_t>(std::max(1.0, bytes / threads / 256));
  const double swept = 256.0 * threads * static_cast<double>(rows);
  const auto sweeps = static_cast<int64_t>(std::max(1.0, 16e6 / swept));
  const auto seconds = [&](std::string_view statement) {
    return seconds_of_text(fmt::format("kernel sweep() {{ inout X: i32[{0}, {1}, 64]; inout Y: i32[{0}, 64]\n"
                                       "for p in 0..{0} parallel {{ for s in 0..{2} {{ for i in 0..{1} {{\n"
                                       "for j in 0..64 vector 16 {{ {3} }} }} }} }} }}",
                                       threads, rows, sweeps, statement),
                           threads);
  };
  return swept * static_cast<double>(sweeps) *
         std::max(1 / seconds("Y[p, j] += X[p, i, j]"), 2 / seconds("X[p, i, j] += 1"));
}

}  // namespace

KernelDemand kernel_demand(const Kernel& kernel) {
  KernelDemand demand = OperationCounter(kernel).demand();
  for (const Buffer& argument : kernel->arguments) {
    const auto bytes = static_cast<double>(cells_in(shape_of(kernel, argument)) * bytes_of(argument.type));
    demand.footprint += bytes;
    demand.bytes += argument.role == Role::InOut ? 2 * bytes : bytes;
  }
  return demand;
}

Roofs measure_roofs(const KernelDemand& demand, int threads) {
  const double far = bandwidth(beyond_caches, threads);
  const double near = demand.footprint < beyond_caches ? bandwidth(demand.footprint, threads) : far;
  return {peak_operations(demand.type, threads), near, far};
}

}  // namespace nestsmith::tuning
