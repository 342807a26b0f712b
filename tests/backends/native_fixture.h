#pragma once

#include <gmock/gmock.h>
#include <nestsmith/ir/text/parse.h>

#include "support/assembly.h"
#include "support/marks.h"
#include "support/native.h"

namespace nestsmith {

// 0 is a loop that is not vectorized.
inline constexpr std::array vector_widths = {0, 2, 4, 8, 16, 32, 64};

inline constexpr std::array element_types = {Type::I8,  Type::U8,  Type::I16, Type::U16,
                                             Type::I32, Type::I64, Type::F32, Type::F64};

class NativeTest : public testing::Test {
 protected:
  void SetUp() override {
    if (supported_isas().empty()) GTEST_SKIP() << "this processor has neither AVX2 nor AVX-512";
  }

  // With the loop `i` at that width.
  static Kernel at_width(const Kernel& kernel, int width) {
    return with_forced_marks(kernel, "i", {.vector = width});
  }

  // The kernel must not fault.
  static void expect_right_at_every_width(const Kernel& kernel, const Arguments& inputs) {
    Arguments scratch = inputs;
    const std::optional<Fault> fault = interpret(kernel, pointers_to(scratch));
    ASSERT_FALSE(fault) << fault->message;
    for (const int width : vector_widths) ASSERT_EQ(native_mismatch(at_width(kernel, width), inputs), "");
  }

  static void expect_right_at_every_width(const std::string& text) {
    const Kernel kernel = parse_kernel(text);
    expect_right_at_every_width(kernel, seeded_arguments(kernel, 1));
  }

  // `text` with each `TYPE` replaced by the type in memory, and each `VALUE` by the type once it is loaded.
  static std::string for_type(std::string text, Type type) {
    for (const auto& [word, name] :
         {std::pair{"TYPE", name_of(type)}, std::pair{"VALUE", name_of(loaded(type))}}) {
      for (size_t at = 0; (at = text.find(word)) != std::string::npos;)
        text.replace(at, std::strlen(word), name);
    }
    return text;
  }
};

}  // namespace nestsmith
