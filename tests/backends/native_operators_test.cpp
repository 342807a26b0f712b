// Every operator and cast, on every type, width and instruction set, on all pairs of awkward values.

#include <cmath>

#include "native_fixture.h"

namespace nestsmith {
namespace {

using NativeOperators = NativeTest;

constexpr std::array number_types = {Type::I32, Type::I64, Type::F32, Type::F64};

std::vector<Scalar> edge_values(Type type) {
  constexpr int64_t highest = std::numeric_limits<int64_t>::max();
  std::vector<Scalar> values;
  if (is_float(type)) {
    for (const double x : {0.0, 1.0, 0.5, 2.75, 1e-310, 1e-40, 130.0, 1e15, 1e30, 1e300, 0x1p31, 0x1p31 - 0.5,
                           0x1p31 + 1, 0x1p52 + 1, 0x1p63, 0x1p63 - 1024, HUGE_VAL, std::nan("")}) {
      for (const double signed_x : {x, -x}) values.push_back(convert(Scalar::of(signed_x), Type::F64, type));
    }
    return values;
  }
  // The last three round differently if they reach f32 by way of f64.
  for (const int64_t x : std::initializer_list<int64_t>{
           0, 1, 2, 3, 7, 31, 32, 63, 64, 1000003, 0x7fffffff, 0xffffffff, highest, 0x123456789abcdef,
           0x20000020000001, 0x4000004000000001, 0x400000bfffffffff}) {
    for (const int64_t signed_x : {x, ~x}) values.push_back(convert(Scalar::of(signed_x), Type::I64, type));
  }
  return values;
}

// R[i] = expression, of a, b and c. The extent leaves a tail at every width.
void expect_right_on_edges(Type type, Type result, const std::string& expression,
                           void (*expect)(const Kernel&, const Arguments&)) {
  const std::vector<Scalar> edges = edge_values(type);
  const size_t count = edges.size() * edges.size() + 1;
  const Kernel kernel = parse_kernel(
      fmt::format("kernel k(N = {0}) {{ in A: {1}[N]; in B: {1}[N]; in C: {1}[N]; out R: {2}[N]\n"
                  "  for i in 0..N {{ let a = A[i]; let b = B[i]; let c = C[i]; R[i] = {3} }} }}",
                  count, name_of(type), name_of(result), expression));
  Arguments inputs = seeded_arguments(kernel, 1);
  for (size_t i = 0; i < count; ++i) {
    const auto cell = static_cast<int64_t>(i);
    inputs[0].set(cell, edges[i % edges.size()]);
    inputs[1].set(cell, edges[i / edges.size() % edges.size()]);
    inputs[2].set(cell, edges[i * 7 / 5 % edges.size()]);
  }
  expect(kernel, inputs);
}

std::string applied(const OpInfo& op, std::string_view a, std::string_view b) {
  if (!is_builtin_function(op.op)) {
    return op.arity == 1 ? fmt::format("{}{}", op.text, a) : fmt::format("{} {} {}", a, op.text, b);
  }
  return op.arity == 1 ? fmt::format("{}({})", op.text, a)
                       : fmt::format("{}({}, {}{})", op.text, a, b, op.arity == 3 ? ", c" : "");
}

TEST_F(NativeOperators, OnNumbers) {
  for (const OpInfo& op : all_ops()) {
    for (const Type type : number_types) {
      if (op.op == Op::Cast || op.op == Op::Select || !accepts(op.operands, type)) continue;
      const std::string text = applied(op, "a", "b");
      if (is_comparison(op.op)) {
        expect_right_on_edges(type, Type::I32, fmt::format("i32({})", text), expect_right_at_every_width);
      } else {
        expect_right_on_edges(type, type, text, expect_right_at_every_width);
      }
    }
  }
}

TEST_F(NativeOperators, OnBools) {
  for (const OpInfo& op : all_ops()) {
    if (op.op == Op::Cast || op.op == Op::Select || !accepts(op.operands, Type::Bool)) continue;
    for (const Type type : number_types) {
      expect_right_on_edges(type, type, fmt::format("({}) ? a : c", applied(op, "(a < b)", "(b <= c)")),
                            expect_right_at_every_width);
    }
  }
}

TEST_F(NativeOperators, ChoicesBetweenOtherTypesThanTheCondition) {
  for (const Type compared : number_types) {
    for (const Type chosen : number_types) {
      for (const std::string_view condition : {"a < b", "A[3] < B[40]", "(a < b ? b < c : a == c)"}) {
        expect_right_on_edges(compared, chosen,
                              fmt::format("{0} ? {1}(c) : {1}(i)", condition, name_of(chosen)),
                              expect_right_at_every_width);
      }
    }
  }
}

TEST_F(NativeOperators, Casts) {
  for (const Type from : number_types) {
    for (const Type to : number_types) {
      expect_right_on_edges(from, to, fmt::format("{}(a)", name_of(to)), expect_right_at_every_width);
      expect_right_on_edges(from, to, fmt::format("{}(a < b)", name_of(to)), expect_right_at_every_width);
    }
  }
}

void expect_right_scalar_and_vector(const Kernel& kernel, const Arguments& inputs) {
  for (const int width : {0, 16}) {
    ASSERT_EQ(native_mismatch(with_forced_marks(kernel, "i", {.vector = width}), inputs), "");
  }
}

TEST_F(NativeOperators, WithAConstantOperand) {
  for (const Type type : {Type::I32, Type::I64}) {
    for (const Scalar value : edge_values(type)) {
      const std::string literal = fmt::format("({})", to_string(type, value));
      std::string sum = "a";
      for (const OpInfo& op : all_ops()) {
        if (op.arity != 2 || !accepts(op.operands, type)) continue;
        for (const std::string& term : {applied(op, "a", literal), applied(op, literal, "b")}) {
          sum = fmt::format("({}) * 31 + {}({})", sum, name_of(type), term);
        }
      }
      expect_right_on_edges(type, type, sum, expect_right_scalar_and_vector);
    }
  }
}

TEST_F(NativeOperators, OnIndicesThatFitInHalfALaneOrDoNot) {
  for (const std::string_view index : {"i - 20", "i * 100000000 - 2000000000", "i * 4000000000"}) {
    for (const OpInfo& op : all_ops()) {
      if (op.op == Op::Cast || op.op == Op::Select || !accepts(op.operands, Type::I64)) continue;
      expect_right_at_every_width(fmt::format(
          "kernel k() {{ out R: i64[2, 45]; out F: f32[45]\n"
          "  for i in 0..45 {{ let x = {}; R[0, i] = i64({}); R[1, i] = i64({}); F[i] = f32(x) }} }}",
          index, applied(op, "x", "(i / 3 - 7)"), applied(op, "min(x, 9)", "7")));
    }
  }
}

}  // namespace
}  // namespace nestsmith
