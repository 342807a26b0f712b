// tmp T[n] ... T[x]   =>   tmp T[(n + N - 1) / N, N] ... T[x / N, x % N]
// Cells only move, so it is always legal.

#include <nestsmith/ir/text/print.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>
#include <nestsmith/transforms/rewrite/storage.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct SplitDim {
  static constexpr StepInfo info{"split_dim", "Cuts one dimension of a tmp into blocks of N.", 5};

  Name buffer;
  int64_t dim = 0;
  int64_t factor = 0;

  Fields fields() {
    return {{"", "B", Meaning::Tmp, &buffer},
            {"", "D", Meaning::Dimension, &dim},
            {"by", "N", Meaning::Factor, &factor}};
  }

  [[nodiscard]] Result<const Site*> match(const Outline& outline) const {
    Result<const Site*> site = outline.temporary(buffer);
    if (!site || dim < std::ssize((*site)->buffer().dims)) return site;
    return unsupported(
        fmt::format("{} has {} dimensions, which count from 0", buffer, (*site)->buffer().dims.size()));
  }

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    Exprs dims = site->buffer().dims;
    dims[dim] = simplified(ceil_div(dims[dim], factor), outline.top_scope());
    dims.insert(dims.begin() + dim + 1, integer(factor));
    return with_new_layout(outline, *site, std::move(dims), [&](Exprs cell, const Scope& here) {
      const Expr index = cell[dim];
      cell[dim] = simplified(index / factor, here);
      cell.insert(cell.begin() + dim + 1, simplified(index % factor, here));
      return cell;
    });
  }
};

}  // namespace

StepKind split_dim_step() { return define<SplitDim>(); }

}  // namespace nestsmith
