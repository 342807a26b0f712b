#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/legality.h>
#include <nestsmith/transforms/rewrite/fission.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <ranges>

namespace nestsmith {
namespace {

void add_part(std::vector<size_t>& parts, size_t part) {
  const auto place = std::ranges::lower_bound(parts, part);
  if (place == parts.end() || *place != part) parts.insert(place, part);
}

bool uses_directly(const Stmt& stmt, Name name) {
  const auto* store = stmt.as<Store>();
  bool found = store != nullptr && store->buffer == name;
  for_each_expr(stmt, [&](const Expr& expr) { found = found || mentions(expr, name); });
  return found;
}

}  // namespace

Result<Fission> Fission::plan(const Outline& outline, const Site& top,
                              const std::function<bool(const Site&)>& is_opened,
                              const std::function<bool(const Site&)>& cuts_after) {
  Fission fission(outline, top);
  fission.entry(top).opened = true;
  Sites declarations;
  bool starts_part = true;
  for (const Site* site = &top + 1; site <= &top + top.descendants; ++site) {
    if (is_declaration(*site->stmt)) {
      declarations.push_back(site);
    } else if (site->descendants > 0 && is_opened(*site)) {
      fission.entry(*site).opened = true;
    } else {
      if (starts_part) ++fission.parts_;
      for (const Site* each = site; each <= site + site->descendants; ++each)
        fission.entry(*each).parts = {fission.parts_ - 1};
      for (const Site* around = site->parent; around != top.parent; around = around->parent) {
        add_part(fission.entry(*around).parts, fission.parts_ - 1);
      }
      starts_part = cuts_after(*site);
      site += site->descendants;
    }
  }
  for (const Site* declaration : std::views::reverse(declarations)) {
    fission.place_declaration(*declaration);
    if (declaration->is<Buffer>() && fission.entry(*declaration).parts.size() > 1) {
      const Name tmp = name_of(*declaration->stmt);
      const Name loop = declaration->enclosing_loop()->loop().var;
      return unsupported(
          fmt::format("tmp {} lives for one iteration of {}, and is used on both sides of a cut", tmp, loop),
          fmt::format("expand {} along {}", tmp, loop));
    }
  }
  return fission;
}

// A declaration goes to the parts that use it, whose own places are known as they come later.
void Fission::place_declaration(const Site& declaration) {
  const Name name = name_of(*declaration.stmt);
  const Site* end = declaration.parent + declaration.parent->descendants;
  for (const Site* user = &declaration + 1; user <= end; ++user) {
    if (!uses_directly(*user->stmt, name)) continue;
    for (const size_t part : entry(*user).parts) add_part(entry(declaration).parts, part);
  }
}

Verdict Fission::verdict() const {
  const Scope& scope = outline_->scope(*top_);
  const Loop& loop = top_->loop();
  Accesses copies;
  const Site* site = top_;
  for (const Access& access : dependent_accesses(loop.body, scope.inside(loop))) {
    while (site->stmt != access.stmt) ++site;
    for (const size_t part : entry(*site).parts) {
      copies.push_back(access);
      copies.back().part = part;
    }
  }
  Reordering backward =
      any_order_of(scope, [](const Access& first, const Access& second) { return second.part < first.part; });
  backward.reductions_commute = true;
  const std::optional<Conflict> conflict = find_conflict(copies, scope, backward);
  if (!conflict) return std::nullopt;
  const bool reused_tmp =
      conflict->second.writes && outline_->kernel()->argument(conflict->first.buffer) == nullptr &&
      std::ranges::none_of(*conflict->second.indices, [&](const Expr& i) { return mentions(i, loop.var); });
  return refusal_for(*conflict,
                     reused_tmp ? fmt::format("expand {} along {}", conflict->first.buffer, loop.var) : "");
}

Stmt Fission::slice(const Site& site, size_t part) const {
  if (!entry(site).opened) return *site.stmt;
  const Site* child = &site + 1;
  return map_parts(*site.stmt, {}, [&](const Block& block) {
    Block kept;
    for (size_t i = 0; i < block.size(); ++i, child += child->descendants + 1) {
      if (std::ranges::binary_search(entry(*child).parts, part)) kept.push_back(slice(*child, part));
    }
    return kept;
  });
}

Kernel Fission::apply(size_t main) const {
  Prelude prelude(*outline_, *top_);
  const Loop pinned = prelude.with_pinned_bounds(top_->loop());
  Block loops;
  for (size_t part = 0; part < parts_; ++part) {
    loops.push_back(
        rebuilt(pinned, pinned.lo, pinned.hi, slice(*top_, part).as<Loop>()->body, (*top_->stmt)->where));
  }
  const Block leftovers(loops.begin(), loops.begin() + main);
  return with_unique_names(outline_->replace(*top_, prelude.before(std::move(loops))), leftovers);
}

}  // namespace nestsmith
