#pragma once
// Plain C++ versions of the built-in kernels. Each is a function that takes as many of the kernel's leading
// sizes as it needs, as int64_t, and then one Array for each argument.

#include <nestsmith/ir/run/tensor.h>

#include <functional>
#include <map>
#include <ranges>
#include <stdexcept>
#include <tuple>

namespace nestsmith::plain {

// A checked view of a tensor.
template <class T>
class Array {
 public:
  explicit Array(Tensor& tensor) : cells_(tensor.view<T>()), shape_(tensor.shape()) {
    if (bytes_of(tensor.type()) != sizeof(T) || is_float(tensor.type()) != std::is_floating_point_v<T>) {
      throw std::logic_error("the plain version has the wrong element type");
    }
  }

  template <class... Index>
  T& operator()(Index... indices) const {
    if (sizeof...(Index) != shape_.size()) throw std::logic_error("the plain version has the wrong rank");
    int64_t cell = 0;
    size_t dimension = 0;
    for (const int64_t index : std::initializer_list<int64_t>{indices...}) {
      if (index < 0 || index >= dim(dimension)) throw std::logic_error("the plain version is out of bounds");
      cell = cell * dim(dimension++) + index;
    }
    return cells_[cell];
  }

  [[nodiscard]] int64_t dim(size_t dimension) const { return shape_[dimension]; }
  [[nodiscard]] auto along(size_t dimension) const { return std::views::iota(int64_t{0}, dim(dimension)); }
  [[nodiscard]] std::span<T> cells() const { return cells_; }
  [[nodiscard]] std::span<T> row(int64_t i) const { return cells_.subspan(i * dim(1), dim(1)); }

 private:
  std::span<T> cells_;
  std::span<const int64_t> shape_;
};

using F32 = Array<float>;
using F64 = Array<double>;
using I32 = Array<int32_t>;
using U8 = Array<uint8_t>;
using U16 = Array<uint16_t>;

// A copy of an array's cells as they are now.
template <class T>
Tensor snapshot(Array<T> array, Type type) {
  Tensor copy(type, {array.dim(0), array.dim(1)});
  std::ranges::copy(array.cells(), copy.view<T>().begin());
  return copy;
}

// term(0) + ... + term(count - 1)
template <class Term>
auto sum(int64_t count, const Term& term) {
  decltype(term(count) + 0) total = 0;
  for (int64_t i = 0; i < count; ++i) total += term(i);
  return total;
}

// Sets each cell of a matrix to formula(i, j), in row-major order.
template <class T, class Formula>
void tabulate(Array<T> matrix, const Formula& formula) {
  for (const int64_t i : matrix.along(0)) {
    for (const int64_t j : matrix.along(1)) matrix(i, j) = static_cast<T>(formula(i, j));
  }
}

class Version {
 public:
  template <class... Parameter>
  Version(void (*function)(Parameter...))
      : run([function](const Kernel& kernel, Arguments& arguments) {
          size_t sizes_taken = 0;
          size_t arguments_taken = 0;
          const auto next = [&]<class T>(std::type_identity<T>) {
            if constexpr (std::is_integral_v<T>) {
              return kernel->sizes.at(sizes_taken++).value;
            } else {
              return T(arguments.at(arguments_taken++));
            }
          };
          std::apply(function, std::tuple<Parameter...>{next(std::type_identity<Parameter>())...});
        }) {}

  std::function<void(const Kernel&, Arguments&)> run;
};

// By the kernel's name.
using Versions = std::map<std::string_view, Version>;

Versions linear_algebra();
Versions solvers();
Versions stencils();
Versions images();
Versions neural_networks();
Versions recurrences();
Versions irregular();

}  // namespace nestsmith::plain
