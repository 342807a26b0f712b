// Seeded values for a kernel's arguments.

#include <nestsmith/ir/random.h>
#include <nestsmith/ir/run/cell.h>
#include <nestsmith/ir/run/input_ranges.h>
#include <nestsmith/ir/run/tensor.h>

namespace nestsmith {
namespace {

// Floats use their whole mantissa, so that a change in the order of operations shows.
template <std::floating_point Cell>
void draw_cells(std::span<Cell> cells, std::optional<ValueRange> wanted, Random& random) {
  const ValueRange range = wanted.value_or(ValueRange{-1, 1});
  constexpr unsigned digits = std::numeric_limits<Cell>::digits;
  const double step = (range.hi - range.lo) / static_cast<double>(uint64_t{1} << digits);
  for (Cell& cell : cells) {
    const auto steps = static_cast<int64_t>(random.next() >> (64 - digits));
    cell = static_cast<Cell>(range.lo + static_cast<double>(steps) * step);
  }
}

// Narrow types take any value. Wider ones stay small enough for equal values to occur.
template <std::integral Cell>
void draw_cells(std::span<Cell> cells, std::optional<ValueRange> wanted, Random& random) {
  using Limits = std::numeric_limits<Cell>;
  const ValueRange range = wanted.value_or(
      sizeof(Cell) < 4 ? ValueRange{static_cast<double>(Limits::min()), static_cast<double>(Limits::max())}
                       : ValueRange{-100, 100});
  const auto lo = static_cast<int64_t>(range.lo);
  const auto hi = static_cast<int64_t>(range.hi);
  for (Cell& cell : cells) cell = static_cast<Cell>(random.between(lo, hi));
}

}  // namespace

void seed_argument(Tensor& tensor, size_t position, std::optional<ValueRange> range, uint64_t seed) {
  Random random = Random(seed).stream(position);
  with_cell_type(tensor.type(), [&](auto type) { draw_cells(tensor.view<CellOf<type()>>(), range, random); });
}

Arguments seeded_arguments(const Kernel& kernel, uint64_t seed) {
  const auto ranges = input_ranges(kernel);
  Arguments arguments;
  arguments.reserve(ranges.size());
  for (size_t i = 0; i < ranges.size(); ++i) {
    const Buffer& argument = kernel->arguments[i];
    Tensor& tensor = arguments.emplace_back(argument.type, shape_of(kernel, argument));
    if (argument.role != Role::Out) seed_argument(tensor, i, ranges[i], seed);
  }
  return arguments;
}

}  // namespace nestsmith
