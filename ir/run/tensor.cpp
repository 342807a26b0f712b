#include <nestsmith/ir/run/cell.h>
#include <nestsmith/ir/run/tensor.h>

#include <cmath>
#include <cstring>

namespace nestsmith {

Tensor::Tensor(Type type, std::vector<int64_t> shape)
    : type_(type), shape_(std::move(shape)), cells_(cells_in(shape_)) {
  try {
    // An empty tensor has a line too, so that its address is not null.
    lines_.resize(std::max<size_t>((bytes() + sizeof(Line) - 1) / sizeof(Line), 1));
  } catch (const std::bad_alloc&) {
    throw Error("out of memory: an argument takes " + std::to_string(bytes()) + " bytes");
  }
}

Scalar Tensor::get(int64_t cell) const {
  return with_cell_type(type_, [&](auto type) { return load_cell<type()>(data(), cell); });
}

void Tensor::set(int64_t cell, Scalar value) {
  with_cell_type(type_, [&](auto type) { store_cell<type()>(data(), cell, value); });
}

std::vector<void*> pointers_to(Arguments& arguments) {
  std::vector<void*> pointers;
  pointers.reserve(arguments.size());
  for (Tensor& tensor : arguments) pointers.push_back(tensor.data());
  return pointers;
}

std::optional<int64_t> first_difference(Type type, const void* a, const void* b, int64_t cells) {
  if (cells == 0 || std::memcmp(a, b, static_cast<size_t>(cells) * bytes_of(type)) == 0) return std::nullopt;
  return with_cell_type(type, [&](auto tag) -> std::optional<int64_t> {
    const auto is_nan = [](Scalar value) { return std::isnan(value.as<CellOf<decltype(tag)::value>>()); };
    for (int64_t cell = 0; cell < cells; ++cell) {
      const Scalar left = load_cell<tag()>(a, cell);
      const Scalar right = load_cell<tag()>(b, cell);
      if (left != right && !(is_nan(left) && is_nan(right))) return cell;
    }
    return std::nullopt;
  });
}

}  // namespace nestsmith
