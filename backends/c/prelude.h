#pragma once
// The top of a C file: pragmas, declarations and helper functions, each present only if it was asked for.

#include <nestsmith/ir/op.h>

#include <map>
#include <string>
#include <vector>

namespace nestsmith::c {

std::string_view type_text(Type type);

class Prelude {
 public:
  enum class Part : uint8_t { StrictFloats, Comparisons, OpenMp, VectorHint, Heap };

  // A bare file has no parts: the compiler's flags keep its floats strict and its warnings quiet.
  enum class Kind : uint8_t { SelfReliant, Bare };

  explicit Prelude(Kind kind = Kind::SelfReliant) : kind_(kind) {}
  // For a file whose `vector` loops are written for registers of 32 or 64 bytes.
  explicit Prelude(int register_bytes) : kind_(Kind::SelfReliant), register_bytes_(register_bytes) {}

  void need(Part part);
  // The name of a function that computes `op` for all operands.
  std::string function(Op op, Type type);
  // The name of a function that converts a float to an integer.
  std::string saturation(Type from, Type to);
  // Adds a type or a helper that only code under NS_VECTORS uses, unless there is one of that name.
  void define_for_vectors(const std::string& name, std::string text);
  // The place that keeps the memory of the temporary that `key` names from one call to the next.
  std::string spare(const std::string& key);

  [[nodiscard]] int register_bytes() const { return register_bytes_; }
  [[nodiscard]] bool has(Part part) const { return parts_.contains(part); }
  [[nodiscard]] bool minds_warnings() const { return kind_ == Kind::SelfReliant; }
  [[nodiscard]] bool links_sleef() const { return links_sleef_; }
  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] std::string vector_text() const;

  Kind kind_;
  int register_bytes_ = 0;
  std::map<Part, std::string> parts_;
  std::map<std::string, std::string> declarations_;
  std::map<std::string, std::string> helpers_;
  std::vector<std::pair<std::string, std::string>> vector_definitions_;  // each after those that it uses
  std::map<std::string, size_t> spares_;
  bool links_sleef_ = false;
};

// Would a variable of this name clash with C, its headers, or anything that we generate?
bool is_reserved(std::string_view name);

}  // namespace nestsmith::c
