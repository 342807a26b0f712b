#pragma once

#include <nestsmith/ir/error.h>

#include <array>

namespace nestsmith {

// A state has no cost.
class CostError : public Error {
 public:
  enum class Kind : uint8_t { TooSlow, TooLarge, WrongOutput, Fault };

  CostError(Kind kind, const std::string& message, Location where = {}) : Error(message, where), kind(kind) {}

  [[nodiscard]] std::string_view type() const {
    constexpr std::array<std::string_view, 4> names = {"TooSlow", "TooLarge", "WrongOutput", "Fault"};
    return names[static_cast<size_t>(kind)];
  }

  Kind kind;
};

}  // namespace nestsmith
