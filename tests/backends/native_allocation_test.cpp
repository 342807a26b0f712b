// The register allocator under pressure, its advisor, and its checker.

#include <nestsmith/backends/native/lower/program.h>
#include <nestsmith/backends/native/mir/passes.h>
#include <nestsmith/backends/native/regalloc/allocator.h>
#include <nestsmith/backends/native/x86/target.h>

#include "native_fixture.h"

namespace nestsmith {
namespace {

using native::Action;
using native::Allocation;
using testing::HasSubstr;
using testing::ThrowsMessage;

using NativeAllocation = NativeTest;

// More numbers, masks and accumulators live at once than there are registers, across a loop, gathers and a
// call.
Kernel crowded_kernel(Type type, int width) {
  constexpr int values = 36;
  std::string lets;
  std::string updates;
  std::string results;
  for (int v = 0; v < values; ++v) {
    lets += fmt::format(
        "let x{0} = A[(i * {0}) % N] + {0}; let c{0} = x{0} > A[{0}]; tmp t{0}: {1}; t{0} = x{0}\n", v,
        name_of(type));
    updates += fmt::format("t{0} = c{1} ? t{0} + x{2} : t{1} / x{0} - A[(i + k) % N]\n", v, (v + 1) % values,
                           (v + 7) % values);
    results += fmt::format("B[{0}, (i * 5) % N] = t{0} + {1}(pow(f32(x{0}), f32(k0)))\n", v, name_of(type));
  }
  const Kernel kernel =
      parse_kernel(fmt::format("kernel k(N = 37) {{ in A: {0}[N]; out B: {0}[N, N]\n for i in 0..N {{ let k0 "
                               "= i % 3\n{1} for k in 0..3 {{ {2} }}\n{3} }} }}",
                               name_of(type), lets, updates, results));
  return with_forced_marks(kernel, "i", {.vector = width});
}

struct Allocated {
  native::MachineFunction function;
  const native::RegisterFile& file = native::register_file(Isa::Avx2);
  Allocation allocation;

  Allocated() : function(native::lower(crowded_kernel(Type::F32, 8), {Isa::Avx2}).functions[0]) {
    promote_cells(function);
    coalesce_copies(function);
    HeuristicAdvisor advisor;
    allocation = allocate(function, file, true, advisor);
  }
};

TEST_F(NativeAllocation, AnyAllowedAnswerGivesRightCode) {
  for (const Type type : {Type::I32, Type::I64, Type::F32, Type::F64}) {
    for (const int width : {0, 16}) {
      const Kernel kernel = crowded_kernel(type, width);
      ASSERT_EQ(native_mismatch(kernel), "");
      for (uint64_t seed = 0; seed < 3; ++seed) {
        RandomAdvisor advisor(seed);
        ASSERT_EQ(native_mismatch(kernel, &advisor), "");
      }
    }
  }
}

TEST_F(NativeAllocation, TheHeuristicBeatsChance) {
  const Kernel kernel = crowded_kernel(Type::F32, 16);
  RandomAdvisor advisor(1);
  EXPECT_LT(NativeKernel(kernel).spill_score(), NativeKernel(kernel, {.advisor = &advisor}).spill_score());
}

TEST_F(NativeAllocation, PausesAtEachQuestion) {
  const Allocated whole;
  native::Allocator allocator(whole.function, whole.file, true);
  int questions = 0;
  for (const EvictionQuestion* question = nullptr; (question = allocator.resume()) != nullptr; ++questions) {
    EXPECT_THAT([&] { allocator.answer(question->decline() + 1); },
                ThrowsMessage<Error>(HasSubstr("does not allow")));
    allocator.answer(HeuristicAdvisor().choose(*question));
  }
  EXPECT_GT(questions, 0);
  EXPECT_EQ(spill_score(whole.function, allocator.result()), spill_score(whole.function, whole.allocation));
}

TEST_F(NativeAllocation, TheCheckerRejectsCorruption) {
  const Allocated right;
  check_allocation(right.function, right.file, right.allocation);
  const auto expect_rejected = [&](Action action, std::string_view problem, const auto& corrupt) {
    Allocation wrong = right.allocation;
    const auto step = std::ranges::find_if(wrong.code, [&](const native::AllocatedInst& candidate) {
      return candidate.action == action && candidate.type == native::RegType::Vector;
    });
    ASSERT_NE(step, wrong.code.end());
    corrupt(wrong, step);
    EXPECT_THAT([&] { check_allocation(right.function, right.file, wrong); },
                ThrowsMessage<std::logic_error>(HasSubstr(problem)));
  };
  const auto remove = [](Allocation& wrong, auto step) { wrong.code.erase(step); };
  const auto move_result = [](Allocation& /*wrong*/, auto step) { step->def ^= 1U; };
  const std::string_view misplaced = "wrong register allocation";
  expect_rejected(Action::Spill, misplaced, remove);
  expect_rejected(Action::Reload, misplaced, remove);
  expect_rejected(Action::Rematerialize, misplaced, remove);
  expect_rejected(Action::Reload, misplaced, move_result);
  expect_rejected(Action::Run, misplaced, move_result);
  expect_rejected(Action::Reload, "wrong class", [](Allocation& /*wrong*/, auto step) { step->def = 0; });
  expect_rejected(Action::Spill, "overlaps",
                  [](Allocation& /*wrong*/, auto step) { step->frame_offset += 4; });
  expect_rejected(Action::Run, "out of place",
                  [](Allocation& wrong, auto step) { wrong.code.insert(step, *step); });
}

}  // namespace
}  // namespace nestsmith
