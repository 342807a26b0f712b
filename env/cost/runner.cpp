#include <nestsmith/env/cost/guard.h>
#include <nestsmith/env/cost/runner.h>

#include <atomic>

namespace nestsmith::cost {
namespace {

// Otherwise the processor would start a short run before the last had ended, and hide its latency.
void wait_for_earlier_instructions() {
#ifdef __x86_64__
  __builtin_ia32_lfence();
#endif
}

}  // namespace

Runner::Runner(const Code& code, const Workload& workload, Runs runs)
    : code_(code),
      workload_(workload),
      arena_(workload.start, workload.inputs, workload.identity, code.workspace(), runs) {
  std::feclearexcept(inexact_exceptions);
  std::chrono::nanoseconds last_run{};
  for (size_t slot = 0; slot < arena_.slots(); ++slot) {
    arena_.poison_temporaries();
    const auto begun = std::chrono::steady_clock::now();
    run(slot);
    last_run = std::chrono::steady_clock::now() - begun;
  }
  exact_ = std::fetestexcept(inexact_exceptions) == 0;
  first_seconds_ = Seconds(std::max(last_run, std::chrono::nanoseconds(1))).count();
}

void Runner::run(size_t slot, size_t copy) const {
  if (const auto fault = code_.run(arena_.pointers(slot), arena_.workspace(), copy)) [[unlikely]]
    throw_fault(*fault);
}

std::optional<fuzz::WrongCell> Runner::mismatch(const Arguments& expected, const fuzz::Excuse& excuse) const {
  for (size_t slot = 0; slot < arena_.slots(); ++slot) {
    for (size_t i = 0; i < expected.size(); ++i) {
      const Buffer& argument = workload_.start->arguments[i];
      if (argument.role == Role::In) continue;
      auto wrong = fuzz::first_wrong_cell(argument, i, expected[i].shape(), arena_.pointers(slot)[i],
                                          expected[i].data(), excuse);
      if (wrong) return wrong;
    }
  }
  return std::nullopt;
}

void Runner::require(const Arguments& expected, std::string_view remark, const fuzz::Excuse& excuse) const {
  if (const auto wrong = mismatch(expected, excuse))
    throw CostError(CostError::Kind::WrongOutput, wrong->text() + std::string(remark));
}

void Runner::run_in_each_slot(size_t copy) const {
  for (size_t slot = 0; slot < arena_.slots(); ++slot) {
    run(slot, copy);
    wait_for_earlier_instructions();
  }
}

std::function<void()> Runner::restorer() const {
  if (!arena_.has_inouts()) return {};
  return [this] {
    arena_.restore_inouts();
    // Its stores must not still be draining when the clock starts.
    std::atomic_thread_fence(std::memory_order_seq_cst);
  };
}

double Runner::seconds() const {
  const auto work = [&](size_t copy) { run_in_each_slot(copy); };
  return time_against(Yardstick::standard(), work, restorer()).seconds / static_cast<double>(arena_.slots());
}

double Runner::least_seconds(const MeasureOptions& options) const {
  const auto work = [&] { run_in_each_slot(0); };
  return time_calls(work, restorer(), options).seconds / static_cast<double>(arena_.slots());
}

}  // namespace nestsmith::cost
