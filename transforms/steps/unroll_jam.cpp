// for i { A(i); for j { B(i, j) } }   =>   for i { A(2i); A(2i + 1); for j { B(2i, j); B(2i + 1, j) } }
// Legal unless a later copy, which now runs ahead in the inner loops, conflicts with an earlier one of its
// group.

#include <nestsmith/ir/analysis/dependence.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/legality.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>
#include <nestsmith/transforms/rewrite/unrolling.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

// Which loops and guards the copies share. The statements between those fall into runs, and the copies of a
// run follow one another.
class Jam {
 public:
  Jam(const Outline& outline, const Site& top)
      : outline_(outline), top_(top), runs_(top.descendants + 1, shared) {
    for (const Site* site = &top + 1; site <= &top + top.descendants;) {
      if (site->position == 0) ++count_;
      if (can_share(*site)) {
        shares_a_loop_ |= site->is<Loop>();
        ++site;
        continue;
      }
      if (site->position > 0 && (*(site->stmt - 1))->has_loop) ++count_;
      std::fill_n(runs_.begin() + (site - &top), site->descendants + 1, count_);
      site += site->descendants + 1;
    }
  }

  [[nodiscard]] bool shares_a_loop() const { return shares_a_loop_; }

  [[nodiscard]] std::optional<Conflict> conflict(int64_t factor) const {
    const Loop& loop = top_.loop();
    const Scope& scope = outline_.scope(top_);
    Accesses accesses = dependent_accesses(loop.body, scope.inside(loop));
    const Site* site = &top_;
    for (Access& access : accesses) {
      while (site->stmt != access.stmt) ++site;
      access.part = run_of(*site);
    }
    const auto shared_loops = [&](const Access& first, const Access& second) {
      std::vector<LoopRange> loops = common_loops(first, second, scope);
      std::erase_if(loops, [&](const LoopRange& common) {
        return common.var == loop.var || run_of(**outline_.loop(common.var)) != shared;
      });
      return loops;
    };
    const auto may_reverse = [&](const Access& first, const Access& second, const Distances& distances) {
      const int64_t distance = distances.along(loop.var).value_or(1);
      if (distance <= 0 || distance >= factor) return false;
      for (const LoopRange& common : shared_loops(first, second)) {
        const int64_t inner = distances.along(common.var).value_or(-1);
        if (inner != 0) return inner < 0;
      }
      return second.part < first.part;
    };
    const auto reverses = [&](const AccessPair& pair) {
      std::vector<Affine> first;
      std::vector<Affine> second;
      for (const LoopRange& common : shared_loops(pair.first, pair.second)) {
        first.push_back(pair.at_first(common.var));
        second.push_back(pair.at_second(common.var));
      }
      first.push_back(Affine::number(static_cast<int64_t>(pair.first.part)));
      second.push_back(Affine::number(static_cast<int64_t>(pair.second.part)));
      return std::move(pair.in_one_group(loop, factor, true).also(lexically_less(second, first)));
    };
    return find_conflict(accesses, scope, {may_reverse, reverses});
  }

  // Each copy is the block of `first`, with its own index values and names.
  [[nodiscard]] Block zipped(const Site* first, std::span<const Block> copies, const Exprs& guards,
                             const Scope& scope) const {
    Block result;
    for (const Site* site = first; site != nullptr;) {
      if (run_of(*site) == shared) {
        append(result, joined(*site, copies, guards, scope));
        site = site->next();
        continue;
      }
      const Site* start = site;
      size_t length = 0;
      for (; site != nullptr && run_of(*site) == run_of(*start); site = site->next()) ++length;
      for (size_t k = 0; k < copies.size(); ++k) {
        const auto begin = copies[k].begin() + start->position;
        append(result, guarded(simplified(guards[k], scope), Block(begin, begin + length)));
      }
    }
    return result;
  }

 private:
  static constexpr size_t shared = 0;

  [[nodiscard]] size_t run_of(const Site& site) const { return runs_[&site - &top_]; }

  // A guard that moves in cannot leave a declaration behind, out of its reach.
  static bool can_take_guards(const Site& site) {
    return std::ranges::none_of(site.inside(), [](const Site& inner) {
      return is_declaration(*inner.stmt) &&
             std::ranges::any_of(inner.rest(), [](const Stmt& s) { return s->has_loop; });
    });
  }

  [[nodiscard]] bool can_share(const Site& site) const {
    const auto* branch = site.stmt->as<If>();
    if (!(*site.stmt)->has_loop || site.descendants == 0 || (branch != nullptr && !branch->else_body.empty()))
      return false;
    bool differs = false;
    bool pure = true;
    bool stable = true;
    for_each_expr(*site.stmt, [&](const Expr& expr) {
      differs |= differs_between_copies(expr);
      pure &= expr->pure();
      stable &= !reads_what_changes(expr, {top_.stmt, 1});
    });
    // Below a guard that has moved in, a header runs when it used not to.
    const bool under_moved_guard = std::any_of(&top_ + 1, &site, [&](const Site& around) {
      bool moved = false;
      if (around.encloses(site))
        for_each_expr(*around.stmt, [&](const Expr& e) { moved |= differs_between_copies(e); });
      return moved;
    });
    return differs || under_moved_guard ? pure && can_take_guards(site) : stable;
  }

  [[nodiscard]] bool differs_between_copies(const Expr& expr) const {
    return mentions(expr, top_.loop().var) || std::ranges::any_of(top_.inside(), [&](const Site& site) {
             return is_declaration(*site.stmt) && mentions(expr, name_of(*site.stmt));
           });
  }

  [[nodiscard]] Block joined(const Site& site, std::span<const Block> copies, Exprs guards,
                             const Scope& scope) const {
    std::vector<Block> bodies;
    if (site.is<If>()) {
      const Expr& common = copies[0][site.position].as<If>()->condition;
      const bool differs = differs_between_copies(site.stmt->as<If>()->condition);
      for (size_t k = 0; k < copies.size(); ++k) {
        const If& branch = *copies[k][site.position].as<If>();
        bodies.push_back(branch.then_body);
        if (differs) guards[k] = both(guards[k], branch.condition);
      }
      return differs ? zipped(&site + 1, bodies, guards, scope)
                     : guarded(common, zipped(&site + 1, bodies, guards, scope.given(common)));
    }
    Loop all = *copies[0][site.position].as<Loop>();
    for (const Block& copy : copies) {
      const Loop& loop = *copy[site.position].as<Loop>();
      if (!scope.proves_le(all.lo, loop.lo))
        all.lo = scope.proves_le(loop.lo, all.lo) ? loop.lo : minimum(all.lo, loop.lo);
      if (!scope.proves_le(loop.hi, all.hi))
        all.hi = scope.proves_le(all.hi, loop.hi) ? loop.hi : maximum(all.hi, loop.hi);
    }
    for (size_t k = 0; k < copies.size(); ++k) {
      const Loop& loop = *copies[k][site.position].as<Loop>();
      bodies.push_back(loop.body);
      if (loop.lo != all.lo) guards[k] = both(guards[k], le(loop.lo, variable(all.var)));
      if (loop.hi != all.hi) guards[k] = both(guards[k], lt(variable(all.var), loop.hi));
    }
    return {rebuilt(all, all.lo, all.hi, zipped(&site + 1, bodies, guards, scope.inside(all)),
                    (*site.stmt)->where)};
  }

  const Outline& outline_;
  const Site& top_;
  std::vector<size_t> runs_;  // for each site
  size_t count_ = shared;
  bool shares_a_loop_ = false;
};

struct UnrollJam {
  static constexpr StepInfo info{"unroll_jam",
                                 "Unrolls a loop by N, and fuses the copies of its inner loops.", 8};

  Name loop;
  int64_t factor = 0;

  Fields fields() { return {{"", "L", Meaning::OuterLoop, &loop}, {"by", "N", Meaning::Factor, &factor}}; }

  struct Plan {
    Nest nest;
    Jam jam;
  };

  [[nodiscard]] Result<Plan> match(const Outline& outline) const {
    const Result<const Site*> site = outline.loop(loop);
    if (!site) return refused(site);
    if (factor == 1) return unsupported("a factor of 1 changes nothing");
    Plan plan{single_loop(outline, **site), {outline, **site}};
    if (plan.jam.shares_a_loop()) return plan;
    return unsupported(fmt::format("loop {} has no inner loop that its copies can share", loop),
                       fmt::format("unroll {} by {}", loop, factor));
  }

  [[nodiscard]] Verdict legal(const Outline&, const Plan& plan) const {
    return verdict_on(plan.jam.conflict(factor));
  }

  [[nodiscard]] Kernel apply(const Outline& outline, const Plan& plan) const {
    const Nest& nest = plan.nest;
    check_code_size(factor * size_of(nest.body));
    // The copies interleave, so their declarations need their own names at once.
    NamePool names = names_in_use(outline);
    const auto rename = [&](const Stmt& stmt) {
      return is_declaration(stmt) ? names.claim(name_of(stmt)) : name_of(stmt);
    };
    const auto group = [&](const Expr& first, const Scope& scope) {
      std::vector<Block> copies;
      for (int64_t k = 0; k < factor; ++k) {
        copies.push_back(substitute(k == 0 ? nest.body : renamed(nest.body, rename), loop, first + k));
      }
      return plan.jam.zipped(nest.top + 1, copies, Exprs(factor, boolean(true)), scope);
    };
    return nest.replace_with(outline, in_groups(nest, factor, group));
  }
};

}  // namespace

StepKind unroll_jam_step() { return define<UnrollJam>(); }

}  // namespace nestsmith
