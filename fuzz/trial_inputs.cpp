#include <nestsmith/fuzz/trial_inputs.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/ir/run/cell.h>
#include <nestsmith/ir/run/input_ranges.h>
#include <nestsmith/ir/traverse.h>

#include <cmath>

namespace nestsmith::fuzz {
namespace {

void add_literals(const Kernel& kernel, Exprs& literals) {
  const auto add_all = [&](const Expr& expr) {
    for_each_node(expr, [&](const Expr& node) {
      if (node.as<Const>() != nullptr) literals.push_back(node);
    });
  };
  for (const Function& function : kernel->functions) add_all(function.body);
  for_each_stmt(kernel->body, [&](const Stmt& stmt) { for_each_expr(stmt, add_all); });
}

template <class Cell>
Cell coarse_value(Random& random) {
  if constexpr (std::integral<Cell>) return static_cast<Cell>(random.between(-2, 3));
  const auto quarters = static_cast<Cell>(random.between(1, 4));
  return static_cast<Cell>(random.percent(50) ? quarters / 4 : -quarters / 4);
}

template <class Cell>
void widen(std::span<Cell> cells, Random& random) {
  const uint64_t negative_percent = random.pick(std::array<uint64_t, 4>{0, 50, 50, 100});
  const auto scale = static_cast<int>(std::integral<Cell>  ? random.between(1, 8 * sizeof(Cell))
                                      : random.percent(75) ? random.between(-2, 10)
                                                           : random.between(-40, 40));
  for (Cell& cell : cells) {
    const bool negative = random.percent(negative_percent);
    if constexpr (std::integral<Cell>) {
      const uint64_t magnitude = random.next() >> static_cast<unsigned>(64 - scale);
      cell = static_cast<Cell>(negative ? 0 - magnitude : magnitude);
    } else {
      cell = std::ldexp(negative ? -std::abs(cell) : std::abs(cell), scale);
    }
  }
}

// Where a conversion saturates or rounds, or a narrower type wraps.
template <class Cell>
Cell near_power_of_two(Random& random) {
  const int exponent = random.pick(std::array{0, 5, 6, 7, 8, 15, 16, 24, 31, 31, 31, 32, 53, 63, 63});
  const int nudge = random.pick(std::array{-1, 0, 0, 1});
  const bool negative = random.percent(40);
  if constexpr (std::integral<Cell>) {
    const uint64_t power = uint64_t{1} << (static_cast<unsigned>(exponent) % (8 * sizeof(Cell)));
    return static_cast<Cell>((negative ? 0 - power : power) + static_cast<uint64_t>(nudge));
  } else {
    const Cell power = std::ldexp(static_cast<Cell>(negative ? -1 : 1), exponent);
    return nudge == 0 ? power : std::nextafter(power, static_cast<Cell>(nudge) * INFINITY);
  }
}

template <class Cell>
Cell extreme_value(Random& random) {
  using Limits = std::numeric_limits<Cell>;
  if (random.percent(25)) return near_power_of_two<Cell>(random);
  if constexpr (std::integral<Cell>) {
    return random.pick(
        std::to_array<Cell>({0, 1, static_cast<Cell>(-1), static_cast<Cell>(-1), Limits::min(), Limits::min(),
                             Limits::min() + 1, Limits::max(), Limits::max() - 1}));
  } else {
    // Zeros weigh the most, since it takes two to show which one `min`, `max` or a sum gives.
    return random.pick(
        std::to_array<Cell>({0, 0, 0, -Cell{0}, -Cell{0}, -Cell{0}, -Cell{0}, Limits::lowest(), Limits::max(),
                             Limits::min(), Limits::denorm_min(), Limits::infinity(), -Limits::infinity(),
                             Limits::quiet_NaN(), Limits::quiet_NaN(), Limits::quiet_NaN()}));
  }
}

// A literal, or a value next to one. Next to a large multiple of it, a quotient that is slightly off shows.
template <Type type>
CellOf<type> near_literal(const Expr& literal, Random& random) {
  using Cell = CellOf<type>;
  const Scalar value = convert(literal.as<Const>()->value, literal.type(), type);
  const int64_t nudge = random.pick(std::array{-1, 0, 0, 1});
  if constexpr (is_float(type)) {
    const auto number = value.as<Cell>();
    return nudge == 0 ? number : std::nextafter(number, static_cast<Cell>(nudge) * INFINITY);
  } else {
    auto number = value.as<int64_t>();
    if (random.percent(35)) {
      const auto large = static_cast<Cell>(random.next());
      number = static_cast<int64_t>(static_cast<uint64_t>(large) -
                                    static_cast<uint64_t>(floor_mod(int64_t{large}, number)));
    }
    return static_cast<Cell>(static_cast<uint64_t>(number) + static_cast<uint64_t>(nudge));
  }
}

template <Type type>
void restyle(std::span<CellOf<type>> cells, InputStyle style, const Exprs& literals, Random& random) {
  using Cell = CellOf<type>;
  if (style == InputStyle::Wide) return widen(cells, random);
  // A NaN in every row would hide all else.
  const uint64_t odds =
      style == InputStyle::Edges ? random.pick(std::array<uint64_t, 4>{1, 3, 12, cells.size()}) : 0;
  const uint64_t literal_percent = literals.empty() ? 0 : random.pick(std::array<uint64_t, 3>{0, 50, 100});
  const bool coarse = style == InputStyle::Coarse || random.percent(50);
  for (Cell& cell : cells) {
    if (odds != 0 && random.below(odds) == 0) {
      cell = random.percent(literal_percent) ? near_literal<type>(random.pick(literals), random)
                                             : extreme_value<Cell>(random);
    } else if (coarse) {
      cell = coarse_value<Cell>(random);
    }
  }
}

}  // namespace

Arguments trial_arguments(const Kernel& kernel, const InputRecipe& recipe, const Kernel* other) {
  Arguments arguments = seeded_arguments(kernel, recipe.seed);
  const bool plain = recipe.style == InputStyle::Plain;
  std::vector<std::optional<ValueRange>> ranges(arguments.size());
  if (!plain && !recipe.may_leave_range) ranges = input_ranges(kernel);
  Exprs literals;
  if (recipe.style == InputStyle::Edges) {
    add_literals(kernel, literals);
    if (other != nullptr) add_literals(*other, literals);
  }
  Random random(recipe.seed);
  for (size_t i = 0; i < arguments.size(); ++i) {
    with_cell_type(arguments[i].type(), [&](auto type) {
      using Cell = CellOf<type()>;
      const std::span<Cell> cells = arguments[i].view<Cell>();
      if (kernel->arguments[i].role == Role::Out) {
        for (Cell& cell : cells) cell = static_cast<Cell>(random.between(77, 127));
      } else if (!plain && !ranges[i]) {
        restyle<type()>(cells, recipe.style, literals, random);
      }
    });
  }
  return arguments;
}

}  // namespace nestsmith::fuzz
