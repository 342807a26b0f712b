#include <nestsmith/ir/flat_subscripts.h>

#include <algorithm>

namespace nestsmith {

std::optional<Exprs> as_overrunning(const Exprs& indices, int64_t last_extent) {
  const Exprs* remainder = indices.size() >= 2 ? operands_of(indices.back(), Op::Mod) : nullptr;
  if (remainder == nullptr || last_extent < 1 || remainder->back().as_int() != last_extent ||
      !indices.back()->pure())
    return std::nullopt;
  const Expr quotient = remainder->front() / last_extent;
  const Expr& row = indices[indices.size() - 2];
  if (!std::ranges::contains(terms_of(row).terms, Term{1, quotient})) return std::nullopt;
  Exprs overrunning = indices;
  overrunning[indices.size() - 2] = row - quotient;
  overrunning.back() = remainder->front();
  return overrunning;
}

}  // namespace nestsmith
