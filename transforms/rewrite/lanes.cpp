#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/legality.h>
#include <nestsmith/transforms/rewrite/lanes.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/transforms/rewrite/reduction.h>
#include <nestsmith/transforms/rewrite/tiling.h>

namespace nestsmith {
namespace {

// Enough independent sums to hide the latency of a vector add.
constexpr int64_t accumulators = 4;

int widest_bytes(const Expr& expr) {
  if (expr.type() == Type::I64 && expr->pure()) return 0;
  int widest = expr.type() == Type::Bool ? 0 : bytes_of(expr.type());
  if (const auto* read = expr.as<Load>()) {
    for (const Expr& index : read->indices) {
      const Exprs* widened = operands_of(index, Op::Cast);
      widest = std::max(widest, widest_bytes(widened != nullptr ? widened->front() : index));
    }
  } else {
    for_each_child(expr, [&](const Expr& child) { widest = std::max(widest, widest_bytes(child)); });
  }
  return widest;
}

// Those that may go to partial results.
std::vector<Reduction> float_reductions(const Outline& outline, const Site& loop) {
  if (!outline.kernel()->relaxed || loop.loop().marks.independent) return {};
  std::vector<Reduction> reductions = reductions_into_one_cell(outline, loop);
  std::erase_if(reductions, [](const Reduction& reduction) { return !is_float(reduction.type); });
  return reductions;
}

// The loop keeps its name, and runs over one block of lanes inside a new loop over the blocks.
Block with_partial_results(const Outline& outline, const Site& site, int lanes,
                           std::span<const Reduction> reductions) {
  Nest nest = single_loop(outline, site);
  Loop& loop = nest.loops[0];
  const bool is_short = nest.prelude.scope().range(loop.hi - loop.lo).hi < 2 * accumulators * lanes;
  const int64_t length = is_short ? lanes : accumulators * lanes;
  const Name lane = fresh_name(outline, loop.var.str() + "_lane");

  Block before;
  Block after;
  NamePool names = names_in_use(outline);
  for (const Reduction& reduction : reductions) {
    const Buffer partial{
        names.claim(Name(reduction.buffer.str() + "_part")), reduction.type, {integer(length)}};
    nest.body = reduction.redirected(nest.body, partial.name, {variable(lane)});
    const auto over_lanes = [&](std::string_view suffix, int64_t count, int marked, const auto& store_at) {
      const Name name = fresh_name(outline, partial.name.str().append(suffix));
      return statement(Loop{name, integer(0), integer(count), store_at(variable(name)), {marked}});
    };
    const auto cell = [&](const Expr& index) { return load(partial.name, partial.type, {index}); };
    before.push_back(statement(partial));
    before.push_back(over_lanes("_init", length, lanes,
                                [&](const Expr& l) { return Block{reduction.start(partial.name, {l})}; }));
    if (!is_short) {
      after.push_back(over_lanes("_fold", lanes, lanes, [&](const Expr& l) {
        Block folds;
        for (int64_t k = 1; k < accumulators; ++k)
          folds.push_back(reduction.merge(partial.name, {l}, cell(l + k * lanes)));
        return folds;
      }));
    }
    after.push_back(
        over_lanes("_sum", lanes, 0, [&](const Expr& l) { return Block{reduction.finish(cell(l))}; }));
    after.back() = reduction.only_if_reached({after.back()}).at(0);
  }
  loop.marks = {lanes};
  const Name blocks = fresh_name(outline, loop.var.str() + "_o");
  const Block body = substitute(tiled(nest, {{length}, {blocks, loop.var}}), lane, variable(loop.var));
  return nest.prelude.before(concatenated(concatenated(std::move(before), body), std::move(after)));
}

}  // namespace

int default_lanes(const Loop& loop) {
  int widest = 4;
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    if (const auto* store = stmt.as<Store>()) {
      widest = std::max({widest, bytes_of(store->value.type()), widest_bytes(store->value)});
    } else if (stmt.as<Buffer>() == nullptr) {
      for_each_expr(stmt, [&](const Expr& expr) { widest = std::max(widest, widest_bytes(expr)); });
    }
  });
  return 64 / widest;
}

LaneCheck::LaneCheck(const Outline& outline, const Site& site)
    : loop_(site.loop()), scope_(outline.scope(site)) {
  for (const Reduction& reduction : float_reductions(outline, site)) {
    // Each lane will have a partial result to itself.
    const Buffer partial{
        Name("#" + reduction.labels.front().str()), reduction.type, {integer(limits::size_value)}};
    loop_.body = reduction.redirected(loop_.body, partial.name, {variable(loop_.var)});
    scope_ = scope_.after(statement(partial));
  }
}

int LaneCheck::widest_up_to(int lanes) const {
  while (lanes >= 2 && vector_conflict(loop_, lanes, scope_, false)) {
    // Most loops that fail do so at every width.
    if (lanes == 2 || vector_conflict(loop_, 2, scope_, false)) return 1;
    lanes /= 2;
  }
  return lanes;
}

Verdict LaneCheck::verdict(int lanes) const {
  const std::optional<Conflict> conflict = vector_conflict(loop_, lanes, scope_);
  if (!conflict) return std::nullopt;
  const int narrower = conflict->distance(loop_.var).value_or(0) >= 2 ? widest_up_to(lanes / 2) : 1;
  return refusal_for(*conflict,
                     narrower >= 2 ? "vectorize " + loop_.var.str() + " by " + std::to_string(narrower) : "");
}

Block vectorized(const Outline& outline, const Site& site, int lanes) {
  const std::vector<Reduction> reductions = float_reductions(outline, site);
  if (!reductions.empty()) return with_partial_results(outline, site, lanes, reductions);
  Loop loop = site.loop();
  loop.marks.vector = lanes;
  loop.unproven = {};
  return {statement(std::move(loop), (*site.stmt)->where)};
}

}  // namespace nestsmith
