#include <fmt/core.h>
#include <nestsmith/env/cost/arena.h>
#include <nestsmith/env/cost/code.h>
#include <nestsmith/env/cost/costs.h>
#include <nestsmith/env/cost/guard.h>
#include <nestsmith/env/cost/model/model.h>
#include <nestsmith/env/cost/work.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::cost {
namespace {

// How many operations native code does while the interpreter does one iteration.
constexpr int64_t interpreted_iteration_work = 256;

constexpr double most_cycles_in_an_operation = 4;

int64_t bytes_in(const Kernel& kernel, const Buffer& buffer) {
  return cells_in(shape_of(kernel, buffer)) * bytes_of(buffer.type);
}

bool is_counted_within(int64_t work, const Kernel& kernel, const Arguments& inputs, const RunLimits& limits) {
  const WorkPrices prices(kernel);
  std::optional<Code> code;
  if (limits.backend == Backend::Native)
    code.emplace(with_all_stages(kernel), limits, NativeOptions{.budget = work, .prices = &prices});
  const Arena arena(kernel, inputs, 0, code ? code->workspace() : WorkspaceNeed{});
  arena.poison_temporaries();
  const auto fault =
      code ? code->run(arena.pointers(0), arena.workspace())
           : interpret(kernel, arena.pointers(0), {.budget = work / interpreted_iteration_work});
  if (fault && fault->kind != Fault::Kind::Budget) throw_fault(*fault);
  return !fault;
}

[[noreturn]] void throw_too_slow(const Kernel& kernel, const RunLimits& limits) {
  throw CostError(CostError::Kind::TooSlow,
                  fmt::format("a run of {} takes more than {} operations, which is the limit",
                              kernel->name.text(), limits.work));
}

}  // namespace

void check_nodes(const Kernel& kernel) {
  if (const int64_t nodes = ir_instruction_count(kernel); nodes > most_compiled_nodes) {
    throw CostError(CostError::Kind::TooLarge,
                    fmt::format("{} has {} statements and expression nodes, and the limit is {}",
                                kernel->name.text(), nodes, most_compiled_nodes));
  }
}

void check_bytes(int64_t bytes, std::string_view what, const RunLimits& limits) {
  if (bytes <= limits.bytes) return;
  throw CostError(CostError::Kind::TooLarge,
                  fmt::format("the {} take {} bytes, and the limit is {}", what, bytes, limits.bytes));
}

int64_t check_size(const Kernel& kernel, const RunLimits& limits) {
  int64_t arguments = 0;
  int64_t temporaries = 0;
  compiling(kernel, [&] {
    for (const Buffer& argument : kernel->arguments) arguments += bytes_in(kernel, argument);
    for_each_stmt(kernel->body, [&](const Stmt& stmt) {
      if (const auto* temporary = stmt.as<Buffer>()) temporaries += bytes_in(kernel, *temporary);
    });
  });
  check_bytes(arguments, "arguments", limits);
  check_bytes(temporaries, "temporaries", limits);
  return arguments + temporaries;
}

bool ends_within(int64_t work, const Kernel& kernel, const Arguments& inputs, const RunLimits& limits) {
  return WorkPrices(kernel).most_work() <= static_cast<double>(work) ||
         is_counted_within(work, kernel, inputs, limits);
}

double check_work(const Kernel& kernel, const Arguments& inputs, const RunLimits& limits) {
  const double most = WorkPrices(kernel).most_work();
  if (most <= static_cast<double>(limits.work) || is_counted_within(limits.work, kernel, inputs, limits))
    return most;
  throw_too_slow(kernel, limits);
}

void refuse_if_plainly_slow(const Kernel& kernel, const RunLimits& limits) {
  const auto limit = static_cast<double>(limits.work);
  if (WorkPrices(kernel).most_work() <= limit) return;
  const Estimate modelled = estimate(kernel);
  if (!modelled.guessed && modelled.cycles > most_cycles_in_an_operation * limit)
    throw_too_slow(kernel, limits);
}

void throw_fault(const Fault& fault) { throw CostError(CostError::Kind::Fault, fault.message, fault.where); }

}  // namespace nestsmith::cost
