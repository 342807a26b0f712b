#include <nestsmith/env/observe/value.h>
#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

template <class Number>
constexpr Shape::Dtype dtype_for = std::is_same_v<Number, int64_t> ? Shape::Dtype::Int64
                                   : std::is_same_v<Number, float> ? Shape::Dtype::Float32
                                                                   : Shape::Dtype::Float64;

}  // namespace

bool Shape::contains(const Value& value) const {
  const auto within = [&](double number) { return number >= low && number <= high; };
  const auto fits = [](int64_t wanted, int64_t extent) { return wanted == any_length || wanted == extent; };
  return std::visit(
      Overloaded{
          [&](int64_t number) { return kind == Kind::Scalar && dtype == Dtype::Int64 && within(number); },
          [&](double number) { return kind == Kind::Scalar && dtype == Dtype::Float64 && within(number); },
          [&](const std::string& text) { return kind == Kind::Text && within(text.size()); },
          [&](const Bytes& bytes) { return kind == Kind::Bytes && within(bytes.data.size()); },
          [&](const JsonText&) { return kind == Kind::Json || kind == Kind::Graph; },
          [&](const Texts&) { return kind == Kind::Texts; },
          [&]<class Cell>(const NdArray<Cell>& array) {
            return kind == Kind::Array && dtype == dtype_for<Cell> &&
                   std::ranges::equal(shape, array.shape, fits) &&
                   cells_in(array.shape) == std::ssize(array.cells) &&
                   std::ranges::all_of(array.cells, within);
          },
          [&]<class Number>(const Dictionary<Number>& dictionary) {
            return kind == Kind::Dictionary && dtype == dtype_for<Number> &&
                   std::ranges::equal(keys, dictionary.items, [&](const std::string& key, const auto& item) {
                     return key == item.first && within(item.second);
                   });
          }},
      value);
}

}  // namespace nestsmith
