#include <nestsmith/env/cost/guard.h>
#include <nestsmith/env/cost/model/caches.h>
#include <nestsmith/env/cost/model/demand.h>
#include <nestsmith/env/cost/model/model.h>
#include <nestsmith/ir/traverse.h>

#include <cmath>

namespace nestsmith::cost {
namespace {

// A maximum that also rises a little with the lesser terms, as bounds that are close do add up in part.
double soft_maximum(std::span<const double> terms) {
  const double most = std::ranges::max(terms);
  if (most == 0) return 0;
  double sum = 0;
  for (const double term : terms) {
    const double square = (term / most) * (term / most);
    sum += square * square;
  }
  return most * std::sqrt(std::sqrt(sum));
}

// The share of a pattern of that length that the predictor cannot hold.
double unlearnt(double length, double capacity) {
  return 1 - 1 / (1 + (length / capacity) * (length / capacity));
}

double surprises_on_data(const Flow& flow) {
  double total = 0;
  for (const std::vector<BlockFlow>& blocks : flow.functions) {
    for (const BlockFlow& block : blocks)
      total += block.on_data || block.irregular ? block.runs * block.surprises : 0;
  }
  return total;
}

// What a call of a function costs its caller, with any recursion that follows.
struct CallCost {
  double cycles = 0;
  double operations = 0;
  double latency = 0;
};

class FunctionTime {
 public:
  FunctionTime(const native::MachineFunction& function, const native::Allocation& allocation,
               std::span<const BlockFlow> flow, std::span<const CallCost> callees, const Processor& processor)
      : function_(function), flow_(flow), cpu_(processor), loops_(function.loops.size()) {
    std::vector<double> latencies;
    latencies.reserve(allocation.code.size());
    for (const native::AllocatedInst& step : allocation.code) {
      const double runs = flow[step.block].runs;
      Totals& totals = around(step.block);
      latencies.push_back(add_demand(function, step, runs, cpu_, totals.demand));
      const native::Inst& inst = function.code[step.inst];
      if (step.action != native::Action::Run || inst.kind != native::Kind::Call) continue;
      totals.inner_cycles += runs * callees[inst.target].cycles;
      totals.inner_operations += runs * callees[inst.target].operations;
      latencies.back() = callees[inst.target].latency;
    }
    rehearsal_ = rehearse(function, allocation, latencies, flow, cpu_);
  }

  // Shared out over that many calls.
  CallCost cost(double unlearnt_data, double calls) && {
    double lost = 0;
    for (uint32_t block = 0; block < flow_.size(); ++block) {
      const BlockFlow& flow = flow_[block];
      around(block).demand[Unit::FrontEnd] += flow.runs * flow.taken * cpu_.taken_branch;
      around(block).demand[Unit::Load] += flow.runs * rehearsal_.stalls[block] * cpu_.blocked_load;
      around(block).demand[Unit::FrontEnd] += is_padded(block) ? flow.runs / flow.trips * cpu_.padding : 0;
      lost += flow.runs * mispredictions(block, unlearnt_data) *
              (cpu_.misprediction + (flow.on_data ? cpu_.resolution * rehearsal_.branch_depths[block] : 0));
    }
    const std::vector<double> misses = miss_cycles(function_, rehearsal_.accesses, flow_, cpu_);
    // A loop's number is higher than that of the one around it.
    for (auto loop = static_cast<uint32_t>(loops_.size() - 1); loop > 0; --loop) {
      Totals& parent = loops_[function_.loops[loop].parent];
      parent.inner_cycles += cycles_in(loop, misses[loop]);
      parent.inner_operations += loops_[loop].operations();
    }
    return {(cycles_in(0, misses[0]) + lost) / calls, loops_[0].operations() / calls,
            rehearsal_.loops[0].depth + cpu_.call_latency};
  }

 private:
  struct Totals {
    Demand demand;  // of its own blocks
    double inner_cycles = 0;
    double inner_operations = 0;

    [[nodiscard]] double operations() const { return demand.operations + inner_operations; }
  };

  [[nodiscard]] bool is_padded(uint32_t block) const {
    const native::MachineLoop& loop = function_.loops[function_.blocks[block].loop];
    return block != 0 && loop.header == block && loop.innermost;
  }

  Totals& around(uint32_t block) { return loops_[function_.blocks[block].loop]; }

  [[nodiscard]] double mispredictions(uint32_t block, double unlearnt_data) const {
    const BlockFlow& flow = flow_[block];
    const native::MachineLoop& loop = function_.loops[function_.blocks[block].loop];
    if (flow.on_data || flow.irregular) {
      const double remains = flow.recursive ? cpu_.recursive_surprise
                             : flow.guessed ? cpu_.guessed_surprise
                             : flow.on_data ? 1
                                            : cpu_.irregular_surprise;
      return flow.surprises * std::max(remains * unlearnt_data, cpu_.pattern_surprise);
    }
    if (loop.exit != block + 1) return flow.surprises * cpu_.pattern_surprise;
    return flow.surprises * unlearnt(flow_[loop.header].trips, cpu_.learnt_trips);
  }

  [[nodiscard]] double cycles_in(uint32_t loop, double misses) const {
    const BlockFlow& header = flow_[function_.loops[loop].header];
    if (header.runs == 0) return 0;
    const Totals& totals = loops_[loop];
    const double entries = header.runs / header.trips;
    const auto [recurrence, depth] = rehearsal_.loops[loop];
    // Chains that start fewer operations apart than the window holds run side by side.
    const auto overlapped = [&](double count, double latency, double window) {
      const double apart = totals.operations() / count;
      return apart > 0 ? count * latency * apart / (apart + window) : 0;
    };
    const double outer_window = function_.kind == native::FunctionKind::Callee ? cpu_.call_window : 0;
    const double chains =
        loop == 0 ? overlapped(entries, depth, outer_window)
                  : std::max(overlapped(entries, (header.trips - 1) * recurrence + depth, cpu_.chain_window),
                             overlapped(header.runs, depth, cpu_.window));
    const double own = soft_maximum(totals.demand.cycles);
    const double hidden = (1 - cpu_.exposed_misses) * misses;
    const double busy = totals.inner_cycles > 0
                            ? std::max(soft_maximum(std::array{own, hidden}) + totals.inner_cycles, chains)
                            : soft_maximum(std::array{own, hidden, chains});
    return busy + cpu_.exposed_misses * misses + (loop != 0 ? entries * cpu_.loop_entry : 0);
  }

  const native::MachineFunction& function_;
  std::span<const BlockFlow> flow_;
  const Processor& cpu_;
  std::vector<Totals> loops_;
  Rehearsal rehearsal_;
};

Expr with_own_conditions(const Expr& expr) {
  Expr mapped = map_children(expr, [](const Expr& child) { return with_own_conditions(child); });
  return mapped.type() == Type::Bool ? Expr(std::make_shared<const ExprNode>(*mapped.operator->())) : mapped;
}

// A profile knows a condition by its node, so two places that shared one would share their frequencies.
Kernel with_own_conditions(const Kernel& kernel) {
  KernelData data = *kernel;
  data.body = map_exprs(data.body, [](const Expr& expr) { return with_own_conditions(expr); });
  for (Function& function : data.functions) function.body = with_own_conditions(function.body);
  return Kernel(std::move(data));
}

}  // namespace

double cycles_of(const native::AllocatedProgram& code, const Flow& flow, const Processor& processor) {
  const double unlearnt_data = unlearnt(surprises_on_data(flow), processor.learnt_surprises);
  // Each function is first called by one before it, and such calls pay for all its time.
  const std::vector<native::MachineFunction>& functions = code.program.functions;
  std::vector<double> calls(functions.size());
  calls[0] = 1;
  for (size_t i = 0; i < functions.size(); ++i) {
    for (const native::Inst& inst : functions[i].code) {
      if (inst.kind == native::Kind::Call && inst.target > i)
        calls[inst.target] += flow.functions[i][inst.block].runs;
    }
  }
  std::vector<CallCost> costs(functions.size());
  for (size_t i = functions.size(); i-- > 0;) {
    if (calls[i] == 0) continue;
    costs[i] = FunctionTime(functions[i], code.allocations[i], flow.functions[i], costs, processor)
                   .cost(unlearnt_data, calls[i]);
  }
  return processor.run_overhead + costs[0].cycles;
}

Estimate estimate(const Kernel& kernel) {
  const Kernel unshared = with_own_conditions(kernel);
  return compiling(unshared, [&] {
    const native::AllocatedProgram code = native::lower_and_allocate(unshared, {.isa = Isa::Avx2});
    const Flow flow = flow_of(unshared, code.program);
    return Estimate{cycles_of(code, flow, Processor()), flow.guessed};
  });
}

}  // namespace nestsmith::cost
