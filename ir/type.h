#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace nestsmith {

// Bool exists only in expressions, and I8 to U16 only in memory.
enum class Type : uint8_t { Bool, I8, U8, I16, U16, I32, I64, F32, F64 };

inline constexpr std::array<std::string_view, 9> type_names = {"bool", "i8",  "u8",  "i16", "u16",
                                                               "i32",  "i64", "f32", "f64"};

constexpr std::string_view name_of(Type type) { return type_names[static_cast<size_t>(type)]; }
constexpr bool is_float(Type type) { return type >= Type::F32; }
constexpr bool is_integer(Type type) { return type >= Type::I8 && type <= Type::I64; }
constexpr bool is_narrow(Type type) { return type >= Type::I8 && type <= Type::U16; }
// The type that a cell has once it is loaded.
constexpr Type loaded(Type type) { return is_narrow(type) ? Type::I32 : type; }

constexpr int bytes_of(Type type) {
  constexpr std::array<int, 9> bytes = {1, 1, 1, 2, 2, 4, 8, 4, 8};
  return bytes[static_cast<size_t>(type)];
}

constexpr std::optional<Type> type_named(std::string_view name) {
  for (size_t i = 0; i < type_names.size(); ++i) {
    if (type_names[i] == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

}  // namespace nestsmith
