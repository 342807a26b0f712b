// Holds every built-in kernel to its plain C++ version, and to what the collection promises.

#include <gmock/gmock.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>

#include <cmath>
#include <set>

#include "plain.h"

namespace nestsmith {

// NOLINTNEXTLINE(misc-use-anonymous-namespace): GoogleTest finds it by argument-dependent lookup
static void PrintTo(const BuiltinKernel& builtin, std::ostream* out) { *out << builtin.name; }

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

plain::Versions plain_versions() {
  plain::Versions all;
  for (const auto family : {plain::linear_algebra, plain::solvers, plain::stencils, plain::images,
                            plain::neural_networks, plain::recurrences, plain::irregular}) {
    all.merge(family());
  }
  return all;
}

std::vector<double> numbers_in(const Tensor& tensor) {
  std::vector<double> numbers(tensor.cells());
  for (int64_t cell = 0; cell < tensor.cells(); ++cell) {
    numbers[cell] = convert(tensor.get(cell), loaded(tensor.type()), Type::F64).as<double>();
  }
  return numbers;
}

// The plain versions order their arithmetic differently, so floats may differ by rounding.
double tolerance(Type type, const std::vector<double>& numbers) {
  double scale = 1;
  for (const double number : numbers) scale = std::max(scale, std::abs(number));
  return is_float(type) ? scale * (type == Type::F32 ? 1e-5 : 1e-11) : 0;
}

void expect_plain_result(const Kernel& kernel, const plain::Version& version, uint64_t seed) {
  SCOPED_TRACE(to_string(kernel));
  Arguments actual = seeded_arguments(kernel, seed);
  Arguments expected = actual;
  const auto fault = interpret(kernel, pointers_to(actual), {.require_specified_outputs = true});
  ASSERT_FALSE(fault) << fault->message;
  version.run(kernel, expected);
  for (size_t i = 0; i < actual.size(); ++i) {
    if (kernel->arguments[i].role == Role::In) continue;
    const std::vector<double> right = numbers_in(expected[i]);
    const auto near = testing::DoubleNear(tolerance(actual[i].type(), right));
    EXPECT_THAT(numbers_in(actual[i]), testing::Pointwise(near, right)) << kernel->arguments[i].name.text();
  }
}

// Sizes from 1 to `largest`, or nothing if the kernel does not allow the draw.
std::optional<Kernel> resized(const Kernel& kernel, Random& random, int64_t largest) {
  KernelData data = *kernel;
  for (Size& size : data.sizes) size.value = random.between(1, largest);
  if (broken_assumption(data) != nullptr) return std::nullopt;
  return kernel.with_sizes(data.sizes);
}

class EachBuiltin : public testing::TestWithParam<BuiltinKernel> {};

TEST_P(EachBuiltin, MatchesItsPlainVersion) {
  const plain::Versions versions = plain_versions();
  ASSERT_TRUE(versions.contains(GetParam().name)) << "add a plain version under tests/kernels";
  const plain::Version& version = versions.at(GetParam().name);
  const Kernel kernel = GetParam().kernel();
  expect_plain_result(kernel, version, 0);
  Random random(1);
  for (const int64_t largest : {1, 2, 2, 3, 3, 4, 4, 6, 6, 9, 9}) {
    if (const auto other = resized(kernel, random, largest))
      expect_plain_result(*other, version, random.next());
  }
}

TEST_P(EachBuiltin, IsCheapAndInformativeAtItsSmallSizes) {
  const Kernel kernel = GetParam().kernel();
  for (uint64_t seed = 0; seed < 8; ++seed) {
    Arguments arguments = seeded_arguments(kernel, seed);
    const auto fault = interpret(kernel, pointers_to(arguments), {.budget = 5000});
    ASSERT_FALSE(fault) << fault->message;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (kernel->arguments[i].role == Role::In) continue;
      const std::vector<double> numbers = numbers_in(arguments[i]);
      EXPECT_TRUE(std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); }));
      EXPECT_GE(std::set(numbers.begin(), numbers.end()).size(), std::min<size_t>(numbers.size(), 2));
    }
  }
}

TEST_P(EachBuiltin, HasAFullHeader) {
  const BuiltinKernel& builtin = GetParam();
  const Kernel kernel = builtin.kernel();
  EXPECT_EQ(kernel->name.text(), builtin.name);
  EXPECT_THAT(std::string(builtin.text),
              testing::StartsWith(fmt::format("# {}\n# real sizes: ", builtin.summary())));
  EXPECT_EQ(kernel.with_sizes(builtin.real_sizes())->sizes, builtin.real_sizes());
}

TEST_P(EachBuiltin, ReadsBackFromItsPrintedForm) {
  const Kernel kernel = GetParam().kernel();
  EXPECT_EQ(parse_kernel(to_string(kernel)), kernel);
}

INSTANTIATE_TEST_SUITE_P(Kernels, EachBuiltin,
                         testing::ValuesIn(builtin_kernels().begin(), builtin_kernels().end()),
                         testing::PrintToStringParamName());

TEST(Builtins, EveryPlainVersionHasItsKernel) {
  for (const auto& [name, version] : plain_versions()) EXPECT_NE(find_builtin_kernel(name), nullptr) << name;
}

TEST(Builtins, AreInOrderOfName) {
  EXPECT_TRUE(std::ranges::is_sorted(builtin_kernels(), {}, &BuiltinKernel::name));
}

TEST(Builtins, AreAllInTheManual) {
  const Source page = Source::read("docs/kernels.md");
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    EXPECT_NE(page.text.find(fmt::format("`{}`", builtin.name)), std::string::npos) << builtin.name;
  }
}

TEST(Builtins, GiveTheirSummaryAndRealSizes) {
  const BuiltinKernel& axpy = builtin_kernel("axpy");
  EXPECT_EQ(axpy.summary(), "Adds a multiple of one vector to another.");
  EXPECT_THAT(axpy.real_sizes(), testing::ElementsAre(Size{Name("N"), 2048}));
}

TEST(Builtins, SuggestANearName) {
  EXPECT_THAT([] { builtin_kernel("sofmax"); }, ThrowsMessage<Error>(HasSubstr("did you mean 'softmax'?")));
}

}  // namespace
}  // namespace nestsmith
