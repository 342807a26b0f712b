// The scripts in examples/ and bench/schedules/: each keeps its kernel's outputs, and gives the code that it
// promises.

#include <gmock/gmock.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/script.h>

#include <filesystem>

#include "support/assembly.h"
#include "support/native.h"

namespace nestsmith {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Kernel after(const Kernel& kernel, const std::string& path) {
  return transform(kernel, Source::read(path).text);
}

Kernel packed_matmul(Isa isa) {
  return after(builtin_kernel("matmul").kernel().relaxed(),
               fmt::format("examples/matmul_{}.steps", name_of(isa)));
}

Kernel sized(const Kernel& kernel, const std::vector<int64_t>& values) {
  std::vector<Size> sizes = kernel->sizes;
  for (size_t i = 0; i < values.size(); ++i) sizes[i].value = values[i];
  return kernel.with_sizes(sizes);
}

// Small whole numbers, on which a product is exact however it is rounded.
void make_exact(Tensor& matrix) {
  for (float& cell : matrix.view<float>()) cell = std::round(cell * 8);
}

void expect_same_outputs(const Kernel& plain, const Kernel& scheduled,
                         const std::vector<int64_t>& sizes = {}) {
  SCOPED_TRACE(testing::PrintToString(sizes));
  const Kernel kernel = sized(scheduled, sizes);
  Arguments inputs = seeded_arguments(kernel, 1);
  if (kernel->relaxed) std::ranges::for_each(inputs, make_exact);
  Arguments expected = inputs;
  ASSERT_FALSE(interpret(sized(plain, sizes), pointers_to(expected)));
  EXPECT_EQ(native_mismatch(kernel, inputs), "");
  for (const Isa isa : supported_isas())
    EXPECT_EQ(departure(NativeKernel(kernel, {.isa = isa, .threads = 2}), inputs, expected, {}, true), "");
}

std::vector<std::string> loops_of(const Kernel& kernel, Isa isa) {
  return loops_in(NativeKernel(kernel, {.isa = isa}).assembly());
}

std::string on_vectors(std::string_view instruction, Isa isa) {
  return fmt::format("{} {}mm", instruction, isa == Isa::Avx2 ? 'y' : 'z');
}

TEST(Examples, MatmulIsRightAtAwkwardSizes) {
  for (const Isa isa : all_isas) {
    const Kernel kernel = packed_matmul(isa);
    for (const std::vector<int64_t>& sizes :
         {std::vector<int64_t>{1, 1, 1}, {5, 15, 3}, {24, 64, 9}, {29, 101, 17}, {9, 33, 1}})
      expect_same_outputs(builtin_kernel("matmul").kernel(), kernel, sizes);
  }
}

TEST(Examples, MatmulKeepsItsTileInRegisters) {
  for (const auto& [isa, rows] : {std::pair{Isa::Avx2, 6}, {Isa::Avx512, 8}}) {
    const std::vector<std::string> loops = loops_of(sized(packed_matmul(isa), {512, 512, 512}), isa);
    // The first loop packs the panel. The second reads two vectors of that and a cell for each row, and
    // stores nothing.
    const std::string& loop = loops.at(1);
    EXPECT_EQ(count_of(on_vectors("vfmadd231ps", isa), loop), 2 * rows) << loop;
    EXPECT_EQ(count_of("[", loop), 2 + rows) << loop;
    EXPECT_THAT(loop, Not(ContainsRegex("rsp|vmovaps|\\], [yz]mm")));
  }
}

TEST(Examples, BlurSlidesAWindowOfThreeRows) {
  const Kernel plain = builtin_kernel("blur").kernel();
  const Kernel kernel = after(plain, "examples/blur.steps");
  for (const int64_t height : {1, 2, 3, 8}) {
    for (const int64_t width : {1, 2, 3, 18, 83}) expect_same_outputs(plain, kernel, {height, width});
  }
  EXPECT_THAT(to_string(kernel), HasSubstr("tmp rows: u16[3, W]"));
  for (const Isa isa : all_isas) {
    const std::vector<std::string> loops = loops_of(sized(kernel, {100, 258}), isa);
    EXPECT_THAT(loops, Contains(HasSubstr(on_vectors(isa == Isa::Avx2 ? "vpmovzxbw" : "vpmovzxbd", isa))));
    EXPECT_THAT(loops, Not(Contains(HasSubstr("gather"))));
  }
}

TEST(Examples, JacobiIsTiledInTime) {
  const Kernel plain = builtin_kernel("jacobi2d").kernel();
  const Kernel kernel = after(plain, "examples/jacobi2d.steps");
  for (const std::vector<int64_t>& sizes :
       {std::vector<int64_t>{1, 1, 1}, {2, 3, 3}, {10, 2, 20}, {11, 19, 35}, {23, 42, 18}})
    expect_same_outputs(plain, kernel, sizes);
  EXPECT_THAT(to_string(kernel), ContainsRegex("for i_o in [^\n]*\n *for t_i in"));
  for (const Isa isa : all_isas)
    EXPECT_THAT(loops_of(sized(kernel, {20, 100, 100}), isa), Contains(HasSubstr(on_vectors("vmulps", isa))));
}

TEST(Examples, ARelaxedReductionHasFourAccumulatorsInRegisters) {
  const Kernel plain = builtin_kernel("dot").kernel().relaxed();
  const Kernel kernel = transform(plain, "vectorize i; contract");
  for (const int64_t size : {1, 63, 64, 1000}) expect_same_outputs(plain, kernel, {size});
  for (const Isa isa : all_isas) {
    // Each has 16 lanes.
    const int vectors = isa == Isa::Avx2 ? 8 : 4;
    const std::string loop = loops_of(sized(kernel, {1000}), isa).at(0);
    EXPECT_EQ(count_of(on_vectors("vfmadd231ps", isa), loop), vectors) << loop;
    EXPECT_EQ(count_of("ps ", loop), 2 * vectors) << loop;
  }
}

TEST(Examples, EveryBenchmarkScheduleApplies) {
  int schedules = 0;
  for (const auto& file : std::filesystem::directory_iterator("bench/schedules")) {
    SCOPED_TRACE(file.path());
    const Kernel plain = builtin_kernel(file.path().stem().string()).kernel();
    expect_same_outputs(plain, after(plain, file.path()));
    ++schedules;
  }
  EXPECT_GT(schedules, 0);
}

}  // namespace
}  // namespace nestsmith
