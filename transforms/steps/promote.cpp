// for k { X[c] += f(X[k]) }   =>   tmp t; t = X[c]; for k { t += f(X[k]) }; X[c] = t
// It is done only where every other access to X is proved to miss the cell, so it is always legal. Plain
// copies carry an unwritten cell along.

#include <nestsmith/ir/analysis/accesses.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct FixedCell {
  Name buffer;
  Exprs indices;

  [[nodiscard]] bool is(Name other, const Exprs& subscripts) const {
    return other == buffer && subscripts == indices;
  }

  [[nodiscard]] bool is_named_by(const Access& access) const { return is(access.buffer, *access.indices); }

  [[nodiscard]] bool is_missed_by(const Access& access) const {
    Expr differs = boolean(false);
    for (size_t dim = 0; dim < indices.size(); ++dim) {
      const Expr& index = (*access.indices)[dim];
      if (index->pure() && index != indices[dim])
        differs = either(differs, operation(Op::Ne, {index, indices[dim]}));
    }
    return access.scope.proves(differs);
  }

  [[nodiscard]] Block replaced_by(Name scalar, std::span<const Stmt> region) const {
    const ExprMap map_loads = [&](const Expr& expr) {
      const auto* read = expr.as<Load>();
      if (read != nullptr && is(read->buffer, read->indices)) return load(scalar, expr.type());
      return (expr->mentions & buffer.bit()) == 0 ? expr : map_children(expr, map_loads);
    };
    Block result;
    for (const Stmt& stmt : region) {
      Stmt mapped =
          map_parts(stmt, map_loads, [&](const Block& inner) { return replaced_by(scalar, inner); });
      if (const auto* store = mapped.as<Store>(); store != nullptr && is(store->buffer, store->indices))
        mapped = statement(Store{store->label, scalar, {}, store->value, store->update}, stmt->where);
      result.push_back(std::move(mapped));
    }
    return result;
  }
};

// Neighbouring statements, during which the cell lives in a scalar.
struct Holding {
  FixedCell cell;
  const Site* first;
  size_t count;
};

Accesses accesses_at(const Outline& outline, const Site& site, Name buffer) {
  return accesses_to({&buffer, 1}, {site.stmt, 1}, outline.scope(site));
}

bool can_hold_during(const Outline& outline, const Site& site, const FixedCell& cell) {
  return std::ranges::all_of(accesses_at(outline, site, cell.buffer), [&](const Access& access) {
    return cell.is_named_by(access) || cell.is_missed_by(access);
  });
}

// The loop, with the plain stores to the cell just before and after it.
Holding holding_around(const Outline& outline, const Site& loop, const FixedCell& cell) {
  const auto joins = [&](const Stmt& stmt) {
    const auto* store = stmt.as<Store>();
    return store != nullptr && cell.is(store->buffer, store->indices) &&
           can_hold_during(outline, outline.site_of(stmt), cell);
  };
  const Block& block = *loop.block;
  size_t begin = loop.position;
  size_t end = begin + 1;
  while (begin > 0 && joins(block[begin - 1])) --begin;
  while (end < block.size() && joins(block[end])) ++end;
  return {cell, &outline.site_of(block[begin]), end - begin};
}

// For the outermost loop around the store that allows it.
std::optional<Holding> holding_for(const Outline& outline, const Site& site) {
  const FixedCell cell{site.store().buffer, site.store().indices};
  const Exprs& dims = outline.scope(site).buffer(cell.buffer)->dims;
  const Site* outermost = nullptr;
  for (const Site* loop = site.enclosing_loop(); loop != nullptr; loop = loop->enclosing_loop()) {
    const Scope& scope = outline.scope(*loop);
    bool is_fixed = scope.buffer(cell.buffer) != nullptr;
    for (size_t dim = 0; is_fixed && dim < dims.size(); ++dim) {
      const Expr& index = cell.indices[dim];
      is_fixed = index->pure() && !uses_what_it_declares(index, *loop) && !scope.may_overflow(index) &&
                 scope.proves_in_bounds(index, dims[dim]);
    }
    if (!is_fixed || !can_hold_during(outline, *loop, cell)) break;
    outermost = loop;
  }
  return outermost != nullptr ? std::optional(holding_around(outline, *outermost, cell)) : std::nullopt;
}

struct Promote {
  static constexpr StepInfo info{"promote", "Keeps each cell that a loop updates in a scalar tmp meanwhile.",
                                 6};

  Name buffer;

  Fields fields() { return {{"", "B", Meaning::Buffer, &buffer}}; }

  [[nodiscard]] std::optional<Holding> first_holding(const Outline& outline) const {
    for (const Site& site : outline.sites()) {
      if (!site.is<Store>() || site.store().buffer != buffer || site.store().indices.empty()) continue;
      if (std::optional<Holding> holding = holding_for(outline, site)) return holding;
    }
    return std::nullopt;
  }

  [[nodiscard]] Result<Holding> match(const Outline& outline) const {
    if (std::optional<Holding> holding = first_holding(outline)) return *std::move(holding);
    return unsupported(fmt::format(
        "no loop stores to a fixed cell of an array '{}' that it otherwise leaves alone", buffer));
  }

  [[nodiscard]] Kernel held(const Outline& outline, const Holding& holding) const {
    const auto& [cell, first, count] = holding;
    const Type type = outline.scope(*first).buffer(buffer)->type;
    const Name scalar = fresh_name(outline, buffer.str() + "_cell");
    const auto label = [&](const char* suffix) { return fresh_name(outline, scalar.str() + suffix); };
    const auto* opening = first->stmt->as<Store>();
    Block code = {statement(Buffer{scalar, type, {}})};
    if (opening == nullptr || opening->update || mentions(opening->value, buffer))
      code.push_back(statement(Store{label("_in"), scalar, {}, load(buffer, type, cell.indices)}));
    append(code, cell.replaced_by(scalar, {first->stmt, count}));
    code.push_back(statement(Store{label("_out"), buffer, cell.indices, load(scalar, type)}));
    return outline.replace(*first, std::move(code), count);
  }

  // Each round takes a store out of a loop, so they end.
  [[nodiscard]] Kernel apply(const Outline& outline, const Holding& first) const {
    Outline current(held(outline, first));
    while (const std::optional<Holding> holding = first_holding(current))
      current = Outline(held(current, *holding));
    return current.kernel();
  }
};

}  // namespace

StepKind promote_step() { return define<Promote>(); }

}  // namespace nestsmith
