#include <nestsmith/env/actions/roles.h>
#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/nest.h>

namespace nestsmith {
namespace {

// One walk over the kernel: each access is told to the loops around it.
class RoleFinder {
 public:
  RoleFinder(const Outline& outline, size_t count) : outline_(outline), count_(count) {
    found.reserve(std::min(count, outline.loops().size()));  // they point at one another

    if (outline.sites().empty()) return;
    const KernelData& kernel = *outline.kernel();
    block(outline.sites().data(), Scope(outline.kernel(), Sizes::Current), kernel.sizes.size(), nullptr);
  }

  std::vector<LoopRoles> found;

 private:
  // An array, and the place of its declaration if it is a tmp.
  struct Array {
    Name name;
    const Site* declaration;
  };
  static void fill(LoopRoles& loop, LoopRole role, Name name) {
    const auto index = static_cast<size_t>(role);
    if (loop.filled[index]) return;
    loop.names[index] = name;
    loop.filled.set(index);
  }

  void block(const Site* first, const Scope& scope, uint64_t context, LoopRoles* around) {
    for (const Site* site = first; site != nullptr; site = site->next()) {
      if (around == nullptr && found.size() == count_) return;
      const Stmt& stmt = *site->stmt;
      if (around != nullptr) note(*site, *around);
      if (site->is<Buffer>() && !site->buffer().dims.empty()) tmps_.push_back({site->buffer().name, site});
      if (site->is<Let>() && !is_float(stmt.as<Let>()->value.type())) lets_.push_back(name_of(stmt));
      if (is_declaration(stmt)) context = hash_combine(context, stmt->hash);
      if (site->descendants > 0 || site->is<Loop>()) enter(*site, scope, context, around);
    }
  }

  void enter(const Site& site, const Scope& scope, uint64_t context, LoopRoles* around) {
    const Stmt& stmt = *site.stmt;
    const bool has_slot = site.is<Loop>() && found.size() < count_;
    if (has_slot) around = &add(site, scope, context, around);
    context = hash_combine(context, name_of(stmt).hash());
    for_each_expr(stmt, [&](const Expr& expr) { context = hash_combine(context, expr->hash); });
    const Scope inside = has_slot && stmt->loop_depth > 1 ? scope.inside(site.loop()) : scope;
    const Site* child = &site + 1;
    for_each_block(stmt, [&](const Block& inner) {
      ++context;
      if (inner.empty()) return;
      while (child->block != &inner) child += child->descendants + 1;
      block(child, inside, context, around);
    });
  }

  LoopRoles& add(const Site& site, const Scope& scope, uint64_t context, LoopRoles* outer) {
    LoopRoles& roles = found.emplace_back();
    const Loop& loop = site.loop();
    const Expr extent = loop.lo.as_int() == 0 ? loop.hi : loop.hi - loop.lo;
    roles.site = &site;
    roles.trips = scope.range(extent).hi;
    roles.has_fixed_trips = extent.as_int().has_value();
    roles.context = context;
    roles.outer = outer;
    fill(roles, LoopRole::Self, loop.var);
    if (outer != nullptr) fill(roles, LoopRole::Outer, outer->site->loop().var);
    if (const Site* inner = perfectly_nested_in(site)) fill(roles, LoopRole::Inner, inner->loop().var);
    if (outer != nullptr && outer->name(LoopRole::Inner) == loop.var) outer->inner = &roles;
    if (outer != nullptr && site.parent == outer->site && site.descendants > 0) {
      const auto is_plain = [&](const Expr& bound) {
        return bound->pure() && !mentions(bound, outer->site->loop().var);
      };
      roles.is_plain_child =
          is_plain(loop.lo) && is_plain(loop.hi) && std::ranges::none_of(*site.block, is_declaration);
      outer->has_plain_child |= roles.is_plain_child;
    }
    const auto is_ragged = [&](const Expr& bound) {
      return bound->has_load || std::ranges::any_of(lets_, [&](Name let) { return mentions(bound, let); });
    };
    if (outer != nullptr && (is_ragged(loop.lo) || is_ragged(loop.hi)))
      outward(*outer, [](LoopRoles& each) { return !std::exchange(each.holds_ragged_loop, true); });
    roles.next = following_loop(site);
    if (roles.next != nullptr) fill(roles, LoopRole::Next, roles.next->loop().var);
    return roles;
  }

  // Calls `tell` for each loop from `loop` outward, until it gives false.
  template <class Tell>
  void outward(LoopRoles& loop, const Tell& tell) {
    for (const LoopRoles* each = &loop; each != nullptr; each = each->outer) {
      if (!tell(found[each - found.data()])) return;
    }
  }

  [[nodiscard]] Array array_named(Name name) const {
    const auto tmp = std::ranges::find(tmps_, name, &Array::name);
    return tmp != tmps_.end() ? *tmp : Array{name, nullptr};
  }

  void note_branch(LoopRoles& loop) {
    outward(loop, [](LoopRoles& each) { return !std::exchange(each.has_branch, true); });
  }

  void note(const Site& site, LoopRoles& loop) {
    if (site.is<Buffer>()) {
      if (site.parent == loop.site) fill(loop, LoopRole::Local, site.buffer().name);
      return;
    }
    if (site.is<If>()) note_branch(loop);
    if (site.is<If>() || site.is<Let>())
      for_each_expr(*site.stmt, [&](const Expr& expr) { loop.has_shared_read |= expr->has_load; });
    if (site.is<Store>() && !site.store().indices.empty()) {
      const Store& store = site.store();
      at_users(array_named(store.buffer), store.indices, loop, [&](LoopRoles& user, bool is_reused) {
        if (is_reused) fill(user, LoopRole::Written, store.buffer);
      });
    }
    for_each_expr(*site.stmt, [&](const Expr& expr) { note(expr, loop); });
  }

  void note(const Expr& expr, LoopRoles& loop) {
    if (!expr->has_load) return;
    if (operands_of(expr, Op::Select) != nullptr) note_branch(loop);
    for_each_child(expr, [&](const Expr& child) { note(child, loop); });
    const auto* read = expr.as<Load>();
    if (read == nullptr || read->indices.empty()) return;
    const Array array = array_named(read->buffer);
    const Buffer* argument = outline_.kernel()->argument(array.name);
    at_users(array, read->indices, loop, [&](LoopRoles& user, bool is_reused) {
      const bool as_read =
          is_reused && !user.has(LoopRole::Read2) && user.name(LoopRole::Read1) != array.name;
      const bool as_produced = argument == nullptr && !user.has(LoopRole::Produced);
      if (!as_read && !as_produced) return;
      if ((argument == nullptr || argument->role != Role::In) && stores_to({user.site->stmt, 1}, array.name))
        return;
      if (as_read) fill(user, user.has(LoopRole::Read1) ? LoopRole::Read2 : LoopRole::Read1, array.name);
      if (as_produced) fill(user, LoopRole::Produced, array.name);
    });
  }

  // For each loop around an access that lies within the array's life: is there a loop in between that comes
  // back to the cell? Only then can a copy pay.
  template <class Tell>
  void at_users(const Array& array, const Exprs& cell, LoopRoles& loop, const Tell& tell) {
    bool is_reused = false;
    outward(loop, [&](LoopRoles& user) {
      if (array.declaration != nullptr && user.site->encloses(*array.declaration)) return false;
      tell(user, is_reused);
      const auto moves = [&](const Expr& index) { return mentions(index, user.name(LoopRole::Self)); };
      is_reused = is_reused || (user.outer != nullptr && std::ranges::none_of(cell, moves));
      return true;
    });
  }

  const Outline& outline_;
  size_t count_;

  std::vector<Array> tmps_;
  std::vector<Name> lets_;
};

}  // namespace

std::vector<LoopRoles> loop_roles(const Outline& outline, size_t count) {
  return std::move(RoleFinder(outline, count).found);
}

}  // namespace nestsmith
