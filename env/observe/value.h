#pragma once
// What an observation can be, and the description of a space of them.

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace nestsmith {

struct Bytes {
  std::string data;
  bool operator==(const Bytes&) const = default;
};

struct JsonText {
  std::string text;
  bool operator==(const JsonText&) const = default;
};

using Texts = std::vector<std::string>;

// Row-major.
template <class Cell>
struct NdArray {
  std::vector<int64_t> shape;
  std::vector<Cell> cells;
  bool operator==(const NdArray&) const = default;
};

// In the order of the space's keys.
template <class Number>
struct Dictionary {
  std::vector<std::pair<std::string, Number>> items;
  bool operator==(const Dictionary&) const = default;
};

using Value = std::variant<int64_t, double, std::string, Bytes, JsonText, Texts, NdArray<int64_t>,
                           NdArray<float>, NdArray<double>, Dictionary<int64_t>, Dictionary<double>>;

struct Shape {
  enum class Kind : uint8_t {
    Scalar,
    Text,
    Bytes,
    Json,
    Graph,  // JsonText in node-link form, which Python turns into a networkx.MultiDiGraph
    Texts,
    Array,
    Dictionary,
  };
  enum class Dtype : uint8_t { None, Int64, Float32, Float64 };
  static constexpr int64_t any_length = -1;
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  Kind kind = Kind::Scalar;
  Dtype dtype = Dtype::None;   // of a Scalar, or of the numbers in an Array or a Dictionary
  std::vector<int64_t> shape;  // of an Array; only the first extent may be any_length
  // Bounds on every number, or on the length of Text and Bytes. Both ends are included.
  double low = 0;
  double high = unbounded;
  // A Dictionary's keys, or the names along an Array's last dimension where it has them.
  std::vector<std::string> keys;

  [[nodiscard]] bool contains(const Value& value) const;
};

}  // namespace nestsmith
