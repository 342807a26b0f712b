// X = X + e   =>   X += e,   and   if e > X { X = e }   =>   X max= e
// No value changes by a bit. Only compound stores count as reductions, which other steps may then reorder.

#include <nestsmith/ir/extremes.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/updates.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

// The one plain store that does what the statement does, if there is one.
std::optional<Store> as_plain_store(const Stmt& stmt) {
  const auto* branch = stmt.as<If>();
  const bool is_guard = branch != nullptr && branch->then_body.size() == 1 && branch->else_body.empty();
  const auto* store = (is_guard ? branch->then_body[0] : stmt).as<Store>();
  if (store == nullptr || store->update) return std::nullopt;
  Store plain = *store;
  const Expr extreme =
      as_min_or_max(is_guard ? select(branch->condition, store->value, cell_of(*store)) : store->value);
  if (extreme) plain.value = extreme;
  return extreme || !is_guard ? std::optional(plain) : std::nullopt;
}

Block with_reductions_formed(const Block& block) {
  Block result;
  for (const Stmt& stmt : block) {
    const std::optional<Store> store = as_plain_store(stmt).transform(as_update);
    result.push_back(store && store->update ? statement(*store, stmt->where)
                                            : map_parts(stmt, {}, with_reductions_formed));
  }
  return result;
}

struct FormReductions : WholeKernel {
  static constexpr StepInfo info{"form_reductions", "Writes updates of a cell as compound stores.", 14};

  static Kernel apply(const Outline& outline, std::monostate) {
    return outline.kernel().with_body(with_reductions_formed(outline.kernel()->body));
  }
};

}  // namespace

StepKind form_reductions_step() { return define<FormReductions>(); }

}  // namespace nestsmith
