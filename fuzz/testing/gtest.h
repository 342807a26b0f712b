#pragma once
// A GoogleTest matcher: EXPECT_THAT(transformed, IsEquivalentTo(original)).

#include <gmock/gmock.h>
#include <nestsmith/fuzz/testing/difference.h>
#include <nestsmith/ir/text/print.h>

namespace nestsmith {

class EquivalenceMatcher {
 public:
  // NOLINTBEGIN(readability-identifier-naming): GoogleTest's names
  using is_gtest_matcher = void;

  EquivalenceMatcher(Kernel expected, CheckOptions options)
      : expected_(std::move(expected)), options_(std::move(options)) {}

  bool MatchAndExplain(const Kernel& actual, std::ostream* out) const {
    const std::optional<std::string> difference = explain_difference(actual, expected_, options_);
    if (difference && out != nullptr) *out << *difference;
    return !difference;
  }
  void DescribeTo(std::ostream* out) const { *out << "is equivalent to\n" << expected_; }
  void DescribeNegationTo(std::ostream* out) const { *out << "is not equivalent to\n" << expected_; }

 private:
  Kernel expected_;
  CheckOptions options_;
};

// At the sizes of `expected`, and at others that are drawn.
inline EquivalenceMatcher IsEquivalentTo(Kernel expected,
                                         CheckOptions options = {.other_sizes = asserted_other_sizes}) {
  return {std::move(expected), std::move(options)};
}
// NOLINTEND(readability-identifier-naming)

}  // namespace nestsmith
