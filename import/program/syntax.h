#pragma once
// A C file as plain data. Only reader.cpp knows libclang.

#include <nestsmith/import/c_file.h>

#include <algorithm>
#include <deque>

namespace nestsmith::c_import {

struct Node;

// Inside a macro, the place where it is used.
struct Spot {
  Name file;
  Location where;
  uint32_t offset = 0;
};

// C that cannot be imported.
struct Rejection : Error {
  Rejection(const Spot& spot, const std::string& message) : Error(message, spot.where), file(spot.file) {}
  Name file;
};

// "cannot import WHAT"
[[noreturn]] inline void refuse(const Spot& spot, const std::string& what) {
  throw Rejection(spot, "cannot import " + what);
}

struct CType {
  enum class Kind : uint8_t { Void, Bool, Signed, Unsigned, Float, Pointer, Array, Other };

  Kind kind = Kind::Void;
  int bits = 0;
  bool is_const = false;
  bool is_restrict = false;
  const CType* element = nullptr;
  // Of an array. Null for `[]`, and for a variable length anywhere but in a declaration or a cast.
  const Node* length = nullptr;
  Name spelling;

  [[nodiscard]] bool is_number() const { return kind >= Kind::Bool && kind <= Kind::Float; }
  [[nodiscard]] bool is_integer() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  [[nodiscard]] bool is_unsigned() const { return kind == Kind::Unsigned; }
  [[nodiscard]] bool is_float() const { return kind == Kind::Float; }
  [[nodiscard]] bool has_elements() const { return element != nullptr; }
  // What is left after every subscript.
  [[nodiscard]] const CType& leaf() const { return has_elements() ? element->leaf() : *this; }
  [[nodiscard]] bool is_same_number(const CType& other) const {
    return kind == other.kind && bits == other.bits;
  }
};

inline const CType int_type{CType::Kind::Signed, 32};
inline const CType long_type{CType::Kind::Signed, 64};

struct Variable {
  enum class Storage : uint8_t { Parameter, Local, Static };

  std::string name;
  int id = 0;
  CType type;
  Storage storage = Storage::Local;
  Spot spot;
  const Node* initializer = nullptr;

  // A parameter that is written as an array is a pointer too.
  [[nodiscard]] bool is_pointer() const {
    return type.kind == CType::Kind::Pointer || (type.has_elements() && storage == Storage::Parameter);
  }
};

struct Routine {
  std::string name;
  Spot spot;
  bool is_in_main_file = false;
  bool is_variadic = false;
  bool is_static = false;
  std::vector<const Variable*> parameters;
  const Node* body = nullptr;  // null if it is only declared
  // Two variables that the source does not spell: the value to return, and whether a `return` has run.
  const Variable* result = nullptr;
  const Variable* has_returned = nullptr;
};

struct Node {
  enum class Kind : uint8_t {
    Number,
    Variable,
    Convert,
    Unary,
    Binary,
    Assign,  // `text` is the operator of a compound one; ++ and -- are such too
    Deref,   // a[i] is *(a + i)
    AddressOf,
    Conditional,
    Comma,
    Call,
    List,  // a braced initializer
    Block,
    Declare,
    If,
    For,  // has four parts, with an empty Block for one that is left out
    Continue,
    Return,
    Unsupported,  // `text` says what it is
  };

  Kind kind = Kind::Block;
  Spot spot;
  uint32_t end_offset = 0;
  CType type;
  std::string text;
  bool is_postfix = false;
  bool is_loop = false;  // of any sort
  Expr number;           // an i64 or an f64
  // Of Variable and Declare. A For has one that says whether a `continue` has run.
  const Variable* variable = nullptr;
  const Routine* callee = nullptr;
  std::vector<const Node*> parts;

  [[nodiscard]] const Node& operator[](size_t part) const { return *parts[part]; }
  [[nodiscard]] bool is(Kind wanted, std::string_view op) const { return kind == wanted && text == op; }
  [[nodiscard]] bool is_empty() const { return kind == Kind::Block && parts.empty(); }
};

// From `#pragma scop` to `#pragma endscop`.
struct Scop {
  Spot spot;
  uint32_t end_offset = 0;
};

// Holds the functions that the main file defines, and all that they use.
struct Unit {
  Name file;
  std::deque<Routine> routines;
  std::deque<Variable> variables;
  std::deque<Node> nodes;
  std::deque<CType> types;
  std::vector<Scop> scops;
};

// Throws Error for C that does not compile.
std::unique_ptr<Unit> read_unit(const std::string& path, const ImportOptions& options);

}  // namespace nestsmith::c_import
