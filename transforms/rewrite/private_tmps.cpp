#include <nestsmith/ir/analysis/coverage.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/transforms/rewrite/private_tmps.h>

namespace nestsmith {
namespace {

// The block with the tmp declared as deep as it can go, given that nothing before the block is read in it.
Block with_declaration(const Block& block, const Stmt& declaration, const Scope& start) {
  const Name tmp = name_of(declaration);
  const auto first_use = std::ranges::find_if(block, [&](const Stmt& stmt) { return mentions(stmt, tmp); });
  if (first_use == block.end()) return block;

  Block deeper;
  Scope scope = start;
  bool sinks = true;
  for (const Stmt& stmt : block) {
    const auto* store = stmt.as<Store>();
    sinks &= store == nullptr || store->buffer != tmp;
    for_each_expr(stmt, [&](const Expr& expr) { sinks &= !mentions(expr, tmp); });
    if (!sinks) break;
    deeper.push_back(!mentions(stmt, tmp) ? stmt : map_parts(stmt, {}, [&](const Block& inner) {
      const Scope inside = scope.inside(stmt, inner);
      sinks = sinks && is_written_before_read(tmp, inner, inside);
      return sinks ? with_declaration(inner, declaration, inside) : inner;
    }));
    scope = scope.after(stmt);
  }
  if (sinks) return deeper;
  Block here = block;
  here.insert(here.begin() + (first_use - block.begin()), declaration);
  return here;
}

}  // namespace

bool is_written_before_read(Name buffer, std::span<const Stmt> region, const Scope& scope) {
  const Accesses accesses = accesses_to({&buffer, 1}, region, scope);
  return std::ranges::all_of(accesses, [&](const Access& read) {
    return !read.reads() || is_written_earlier(within_bounds(read), accesses, scope);
  });
}

bool is_written_before(const Outline& outline, const Site& site, Name buffer, const Exprs& cell,
                       const Scope& place) {
  for (const Site& earlier : outline.sites()) {
    if (earlier.is<Store>() && earlier.store().buffer == buffer &&
        may_copy_unwritten(*earlier.stmt, outline.scope(earlier)))
      return false;
  }
  return std::any_of(outline.sites().data(), &site, [&](const Site& earlier) {
    const auto* store = earlier.stmt->as<Store>();
    if (store == nullptr || store->buffer != buffer) return false;
    const Access write{buffer, &store->indices, earlier.stmt, 0, 0, true, outline.scope(earlier)};
    return covers(write, cell, place, outline.top_scope());
  });
}

std::optional<Kernel> with_tmp_sunk(const Outline& outline, Name tmp) {
  if (outline.kernel()->argument(tmp) != nullptr) return std::nullopt;
  const Result<const Site*> found = outline.temporary(tmp);
  if (!found) return std::nullopt;
  const Site& site = **found;
  const Block rest(site.block->begin() + site.position + 1, site.block->end());
  Block sunk = with_declaration(rest, *site.stmt, outline.scope(site).after(*site.stmt));
  if (sunk.size() > rest.size() || sunk == rest) return std::nullopt;
  return with_unique_names(outline.replace(site, std::move(sunk), rest.size() + 1));
}

}  // namespace nestsmith
