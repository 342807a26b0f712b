#pragma once
// Interned names: copying and comparing one costs a pointer.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace nestsmith {

class Name {
 public:
  Name() = default;
  explicit Name(std::string_view text);

  [[nodiscard]] std::string_view text() const {
    return entry_ != nullptr ? entry_->text : std::string_view();
  }
  [[nodiscard]] std::string str() const { return std::string(text()); }
  [[nodiscard]] bool empty() const { return entry_ == nullptr; }
  // Depends on the text alone.
  [[nodiscard]] uint64_t hash() const { return entry_ != nullptr ? entry_->hash : 0; }
  // This name's bit in the `mentions` filter of expressions and statements.
  [[nodiscard]] uint64_t bit() const { return uint64_t{1} << (hash() >> 58U); }

  bool operator==(const Name&) const = default;
  bool operator<(const Name& other) const { return text() < other.text(); }

 private:
  struct Entry {
    std::string text;
    uint64_t hash;
  };
  const Entry* entry_ = nullptr;
};

}  // namespace nestsmith

template <>
struct std::hash<nestsmith::Name> {
  size_t operator()(nestsmith::Name name) const noexcept { return name.hash(); }
};
