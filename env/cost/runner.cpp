#include <fmt/format.h>
#include <nestsmith/env/cost/guard.h>
#include <nestsmith/env/cost/runner.h>
#include <nestsmith/fuzz/memory.h>
#include <nestsmith/ir/run/cell.h>
#include <nestsmith/ir/text/print.h>

namespace nestsmith::cost {
namespace {

Scalar cell_at(Type type, const void* cells, int64_t cell) {
  return with_cell_type(type, [&](auto tag) { return load_cell<tag()>(cells, cell); });
}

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
  for (size_t slot = 0; slot < arena_.slots(); ++slot) {
    arena_.poison_temporaries();
    run(slot);
  }
  exact_ = std::fetestexcept(inexact_exceptions) == 0;
}

void Runner::run(size_t slot) const {
  if (const auto fault = code_.run(arena_.pointers(slot), arena_.workspace())) [[unlikely]]
    throw_fault(*fault);
}

std::optional<Mismatch> Runner::mismatch(const Tolerance& tolerance) const {
  for (size_t slot = 0; slot < arena_.slots(); ++slot) {
    if (auto found = mismatch(slot, workload_.outputs[set_of(slot)], tolerance)) return found;
  }
  return std::nullopt;
}

std::optional<Mismatch> Runner::mismatch(size_t slot, const Arguments& expected,
                                         const Tolerance& tolerance) const {
  for (size_t argument = 0; argument < expected.size(); ++argument) {
    const Tensor& right = expected[argument];
    const void* got = arena_.pointers(slot)[argument];
    for (int64_t cell = 0; cell < right.cells(); ++cell) {
      const auto from_cell = [&](const void* cells) {
        return static_cast<const std::byte*>(cells) + cell * bytes_of(right.type());
      };
      const auto distance =
          first_difference(right.type(), from_cell(got), from_cell(right.data()), right.cells() - cell);
      if (!distance) break;
      cell += *distance;
      const Mismatch found{slot, argument, cell};
      if (!tolerance || !tolerance(found, cell_at(right.type(), got, cell), right.get(cell))) return found;
    }
  }
  return std::nullopt;
}

void Runner::reject(const Mismatch& wrong, std::string_view remark, const Arguments* right) const {
  const Tensor& expected =
      (right != nullptr ? *right : workload_.outputs[set_of(wrong.slot)])[wrong.argument];
  const Scalar got = cell_at(expected.type(), arena_.pointers(wrong.slot)[wrong.argument], wrong.cell);
  const Type type = loaded(expected.type());
  throw CostError(CostError::Kind::WrongOutput,
                  fmt::format("{} is {}, and should be {}{}",
                              fuzz::cell_name(workload_.start->arguments[wrong.argument].name,
                                              expected.shape(), wrong.cell),
                              to_string(type, got), to_string(type, expected.get(wrong.cell)), remark));
}

double Runner::seconds() const {
  const auto run_all = [&] {
    for (size_t slot = 0; slot < arena_.slots(); ++slot) {
      run(slot);
      wait_for_earlier_instructions();
    }
  };
  std::function<void()> prepare;
  if (arena_.has_inouts()) prepare = [&] { arena_.restore_inouts(); };
  return time_against(Yardstick::standard(), run_all, prepare).seconds / static_cast<double>(arena_.slots());
}

}  // namespace nestsmith::cost
