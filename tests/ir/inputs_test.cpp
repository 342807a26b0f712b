#include <gmock/gmock.h>
#include <nestsmith/ir/run/input_ranges.h>
#include <nestsmith/ir/run/inputs.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/run/outputs.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/write_file.h>
#include <unistd.h>

#include <filesystem>

namespace nestsmith {
namespace {

using namespace std::string_literals;

// What argument A of that type holds after reading `source`, or the error.
std::string read_as(const std::string& type, const std::string& source) {
  const Kernel kernel = parse_kernel("kernel k(N = 2) { in A: " + type + "; in Weights: f32 }");
  Arguments arguments = seeded_arguments(kernel, 1);
  try {
    read_inputs(kernel, {&source, 1}, arguments);
  } catch (const Error& error) {
    return error.what();
  }
  return to_json(arguments[0]);
}

TEST(JsonInputs, AreReadExactly) {
  EXPECT_EQ(read_as("i32[2, 2]", R"({"A": [[1, 2], [3, 4.0]]})"), "[1, 2, 3, 4]");
  EXPECT_EQ(read_as("i32[2, 2]", R"({"A": [1, 2, 3, 4]})"), "[1, 2, 3, 4]");
  EXPECT_EQ(read_as("i64[2]", R"({"A": [9007199254740993, -9223372036854775808]})"),
            "[9007199254740993, -9223372036854775808]");
  EXPECT_EQ(read_as("f64[5]", R"({"A": ["nan", "inf", "-inf", -0, 5e-324]})"),
            R"(["nan", "inf", "-inf", -0.0, 5e-324])");
  EXPECT_EQ(read_as("f32", R"({"A": 0.1})"), "[0.10000000149011612]");
  // As a double this is exactly halfway between two floats, and would then round down.
  EXPECT_EQ(read_as("f32", R"({"A": 1.00000005960464477539062500001})"), "[1.0000001192092896]");
}

TEST(JsonInputs, ErrorsNameTheCause) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"u8", R"({"Weigths": 1})", "did you mean 'Weights'"},
      {"u8", R"({"N": 1})", "--size N="},
      {"u8", R"({"A": 256})", "out of range for u8"},
      {"i64", R"({"A": 9223372036854775808})", "out of range for i64"},
      {"f32", R"({"A": 1e39})", "out of range for f32"},
      {"i32", R"({"A": 1.5})", "not an integer"},
      {"i32", R"({"A": "nan"})", "not an integer"},
      {"i32", R"({"A": null})", "not null"},
      {"i32", R"({"A": 1, "A": 1})", "given twice"},
      {"f32", R"({"A": NaN})", "as strings"},
      {"i32[3]", R"({"A": [1, 2]})", "needs 3 values and has 2"},
      {"i32[2]", R"({"A": [[1], [2]]})", "nest too deeply"},
      {"i32[2, 3]", R"({"A": [[1, 2], [3, 4], [5, 6]]})", "dimension 1 has length 2"},
      {"i32[2, 1]", R"({"A": [[1], 2]})", "a number stands where an array should"},
      {"i32", R"({"A": 1)", "not valid JSON"},
      {"i32", R"({"\u001b[2J": 1})", "no argument '?[2J'"},
      {"i32", R"({"A": "\u001b[2J"})", "the string \"?[2J\""},
      {"i32", R"({"A": "a\u0000.npy"})", "the string \"a?.npy\""},
      {"i32", "{\x7f}", "last read: '{?'"},
      {"i32", "missing.json", "missing.json: cannot read it"},
  };
  for (const auto& [type, source, cause] : cases)
    EXPECT_THAT(read_as(type, source), testing::HasSubstr(cause));
}

std::string read_npy_as(const std::string& type, const std::string& dtype, const std::string& layout,
                        const std::string& cells) {
  const std::string header = "{'descr': '" + dtype + "', 'fortran_order': " + layout + ", }\n";
  const std::string path = testing::TempDir() + "inputs_" + std::to_string(getpid()) + ".npy";
  write_file(path, "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + cells);
  std::string result = read_as(type, "A=" + path);
  EXPECT_THAT(read_as(type, R"({"A": ")" + path + R"("})"),
              testing::EndsWith(result.substr(result.rfind(':') + 1)));
  std::filesystem::remove(path);
  return result;
}

TEST(NpyInputs, TakeAnyLayoutWhoseValuesFit) {
  EXPECT_EQ(read_npy_as("i32[2, 3]", "|u1", "True, 'shape': (2, 3)", "\1\4\2\5\3\6"), "[1, 2, 3, 4, 5, 6]");
  EXPECT_EQ(read_npy_as("i32[2, 2]", "|u1", "\tTrue\n, 'shape': (2,\n2)", "\1\3\2\4"), "[1, 2, 3, 4]");
  EXPECT_EQ(read_npy_as("f32[2]", ">i2", "False, 'shape': (2,)", "\1\2\xff\xfe"), "[258.0, -2.0]");
  EXPECT_EQ(read_npy_as("f64", "<f4", "False, 'shape': ()", "\0\0\xc0\x3f"s), "[1.5]");
  EXPECT_EQ(read_npy_as("f32", "<f2", "False, 'shape': ()", "\0\xc1"s), "[-2.5]");
}

TEST(NpyInputs, ErrorsNameTheCause) {
  EXPECT_THAT(read_npy_as("u8[2]", "|u1", "False, 'shape': (2,)", "\1"), testing::HasSubstr("cut short"));
  EXPECT_THAT(read_npy_as("u8[2]", "|u1", "False, 'shape': (3,)", "\1\2\3"), testing::HasSubstr("shape (3)"));
  EXPECT_THAT(read_npy_as("u8", "|i1", "False, 'shape': ()", "\xff"), testing::HasSubstr("out of range"));
  EXPECT_THAT(read_npy_as("u8", "|O", "False, 'shape': ()", ""), testing::HasSubstr("dtype"));
  EXPECT_THAT(read_npy_as("u8", "\x1b[2J", "False, 'shape': ()", ""), testing::HasSubstr("dtype '?[2J'"));
  EXPECT_THAT(read_npy_as("u8", "|u1", "1, 'shape': ()", "\1"), testing::HasSubstr("not True or False"));
}

struct RangeCase {
  const char* body;
  double lo, hi;
};

TEST(SeededArguments, FillTheRangeThatStaysInBounds) {
  for (const auto& [body, lo, hi] : std::vector<RangeCase>{
           {"A[X[i]] = 1", 0, 19},
           {"A[X[i] - 3] = 1", 3, 22},
           {"let x = X[i] * 2; A[x + 1] = 1", 0, 9},
           {"tmp t: i32; t = X[i] + 5; A[t] = 1", -5, 14},
           {"A[i + i64(X[i])] = 1", 0, 12},
           {"A[X[X[i]]] = 1", 0, 7},
           {"A[X[i] / 4] = 1", 0, 79},
           {"for j in X[0]..X[i] { A[j] = 1 }", 0, 20},
           {"if i >= i64(X[i]) { A[i - i64(X[i])] = 1 }", -12, 100},
       }) {
    const Kernel kernel =
        parse_kernel("kernel k(N = 8) { in X: i32[N]; out A: i32[20]; for i in 0..N { "s + body + " } }");
    const auto range = input_ranges(kernel)[0];
    ASSERT_TRUE(range) << body;
    EXPECT_EQ(std::pair(range->lo, range->hi), std::pair(lo, hi)) << body;
    for (uint64_t seed = 0; seed < 20; ++seed) {
      Arguments arguments = seeded_arguments(kernel, seed);
      EXPECT_FALSE(interpret(kernel, pointers_to(arguments))) << body;
    }
  }
}

}  // namespace
}  // namespace nestsmith
