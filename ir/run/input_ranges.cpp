// The search: interval arithmetic says how far given ranges of the inputs could carry subscripts out of
// bounds. Each range starts as the point that does least harm, and then grows for as long as the harm does
// not.

#include <nestsmith/ir/run/cell.h>
#include <nestsmith/ir/run/input_ranges.h>
#include <nestsmith/ir/run/reach.h>

#include <cmath>

namespace nestsmith {
namespace {

constexpr int float_scale = -4;

// A range moves within `limit`, by strides of 2 to the power of a scale.
struct Freedom {
  size_t argument;
  ValueRange limit;
  int finest_scale;
};

Freedom freedom_of(size_t argument, Type type, double largest_extent) {
  if (is_float(type)) return {argument, {-1, 1}, float_scale};
  const double wide = std::max(largest_extent, 100.0);
  return with_cell_type(type, [&](auto tag) {
    using Limits = std::numeric_limits<CellOf<tag()>>;
    const auto lowest = static_cast<double>(Limits::lowest());
    const auto highest = static_cast<double>(Limits::max());
    const double reach = is_narrow(type) ? highest + 1 : wide;
    return Freedom{argument, {std::max(lowest, -reach), std::min(highest, reach)}, 0};
  });
}

class RangeSearch {
 public:
  explicit RangeSearch(Reach& reach, size_t arguments)
      : reach_(reach), ranges_(arguments), harm_(reach.harm(ranges_)) {}

  // Where every subscript is clamped or wrapped, any value will do, and there is nothing to search for.
  bool open_fully(std::span<const Freedom> freedoms) {
    std::vector<ValueRange> open = ranges_;
    for (const Freedom& freedom : freedoms) open[freedom.argument] = freedom.limit;
    if (reach_.harm(open) > 0) return false;
    ranges_ = std::move(open);
    return true;
  }

  void place(const Freedom& freedom) {
    for (int scale = widest_scale(freedom); scale >= freedom.finest_scale && harm_ > 0; --scale) {
      for (const double sign : {1, -1}) attempt(freedom, {sign, sign}, scale, std::less<>());
    }
  }

  // All ranges try each stride in turn, so that those which share a subscript share its room.
  void widen(std::span<const Freedom> freedoms, ValueRange direction) {
    int widest = 0;
    for (const Freedom& freedom : freedoms) widest = std::max(widest, widest_scale(freedom));
    const auto attempt_all = [&](int scale) {
      bool moved = false;
      for (const Freedom& freedom : freedoms) {
        if (scale >= freedom.finest_scale) moved |= attempt(freedom, direction, scale, std::less_equal<>());
      }
      return moved;
    };
    int scale = float_scale;
    while (scale < widest && (attempt_all(scale) || scale < 0)) ++scale;
    for (; scale >= float_scale; --scale) attempt_all(scale);
  }

  [[nodiscard]] ValueRange range(size_t argument) const { return ranges_[argument]; }

 private:
  static int widest_scale(const Freedom& freedom) { return std::ilogb(freedom.limit.hi) + 1; }

  template <class Accept>
  bool attempt(const Freedom& freedom, ValueRange direction, int scale, const Accept& accept) {
    ValueRange& range = ranges_[freedom.argument];
    const ValueRange before = range;
    const ValueRange after{range.lo + std::ldexp(direction.lo, scale),
                           range.hi + std::ldexp(direction.hi, scale)};
    if (after.lo < freedom.limit.lo || after.hi > freedom.limit.hi) return false;
    range = after;
    const double harm = reach_.harm(ranges_);
    const bool accepted = accept(harm, harm_);
    if (accepted) {
      harm_ = harm;
    } else {
      range = before;
    }
    return accepted;
  }

  Reach& reach_;
  std::vector<ValueRange> ranges_;
  double harm_;
};

}  // namespace

std::vector<std::optional<ValueRange>> input_ranges(const Kernel& kernel) {
  std::vector<std::optional<ValueRange>> result(kernel->arguments.size());
  Reach reach(kernel);
  std::vector<Freedom> freedoms;
  for (size_t i = 0; i < result.size(); ++i) {
    const Buffer& argument = kernel->arguments[i];
    if (argument.role != Role::Out && reach.steers(argument.name)) {
      freedoms.push_back(freedom_of(i, argument.type, reach.largest_extent()));
    }
  }
  if (freedoms.empty()) return result;

  RangeSearch search(reach, result.size());
  if (!search.open_fully(freedoms)) {
    for (const Freedom& freedom : freedoms) search.place(freedom);
    search.widen(freedoms, {0, 1});
    search.widen(freedoms, {-1, 0});
  }
  for (const Freedom& freedom : freedoms) {
    ValueRange range = search.range(freedom.argument);
    // Such is a row's length, which would otherwise be negative nearly always, and its loop empty.
    const bool only_has_ceiling = range.lo == freedom.limit.lo && range.hi > 0 && range.hi < freedom.limit.hi;
    if (only_has_ceiling) range.lo = std::max(range.lo, -1.0);
    result[freedom.argument] = range;
  }
  return result;
}

}  // namespace nestsmith
