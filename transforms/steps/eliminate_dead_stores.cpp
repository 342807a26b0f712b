// Removes the stores on which no output depends. A statement is live if it leaves a value in an argument, or
// if a live one needs it: as a loop or a guard around it, as a let, or as a store whose value it may read.

#include <nestsmith/ir/analysis/coverage.h>
#include <nestsmith/ir/analysis/dependence.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/simplify_block.h>
#include <nestsmith/transforms/steps/steps.h>

#include <algorithm>

namespace nestsmith {
namespace {

class LiveStatements {
 public:
  explicit LiveStatements(const Outline& outline) : outline_(outline), live_(outline.sites().size()) {
    const Site* site = outline.sites().data();
    for (Access& access : dependent_accesses(outline.kernel()->body, outline.top_scope())) {
      while (site->stmt != access.stmt) ++site;
      touches_.push_back({std::move(access), site});
    }
    for (Touch& touch : touches_) {
      if (!touch.access.writes) continue;
      find_overwrite(touch);
      if (touch.last == nullptr && outline.kernel()->argument(touch.access.buffer) != nullptr)
        keep(touch.site);
    }
    if (std::ranges::all_of(touches_,
                            [&](const Touch& touch) { return !touch.access.writes || has(*touch.site); }))
      return;
    while (!pending_.empty()) {
      const Site* next = pending_.back();
      pending_.pop_back();
      keep_what_feeds(*next);
    }
  }

  [[nodiscard]] bool has(const Site& site) const { return live_[&site - outline_.sites().data()]; }

 private:
  struct Touch {
    Access access;
    const Site* site;
    // If a store is sure to be overwritten: the statements of one block that hold it and the overwrite.
    const Site* first = nullptr;
    const Site* last = nullptr;
  };

  void find_overwrite(Touch& write) const {
    const Exprs& cell = *write.access.indices;
    if (!std::ranges::all_of(cell, [](const Expr& index) { return index->pure(); })) return;
    for (const Touch& later : std::span(&write + 1, touches_.data() + touches_.size())) {
      if (later.access.buffer != write.access.buffer || later.access.reads()) continue;
      const Site* first = write.site;
      while (first != nullptr && later.site->ancestor_in(first->block) == nullptr) first = first->parent;
      const Site* last = later.site->ancestor_in(first->block);
      if (last == first || !Distances(write.access, later.access, outline_.scope(*first)).may_share_a_cell())
        continue;
      if (!covers(later.access, cell, write.access.scope, outline_.top_scope())) continue;
      std::tie(write.first, write.last) = std::pair(first, last + last->descendants);
      return;
    }
  }

  void keep(const Site* site) {
    for (; site != nullptr && !has(*site); site = site->parent) {
      live_[site - outline_.sites().data()] = true;
      pending_.push_back(site);
    }
  }

  void keep_what_feeds(const Site& user) {
    for (const Site& let : std::span(outline_.sites().data(), &user)) {
      if (!let.is<Let>() || has(let)) continue;
      for_each_expr(*user.stmt, [&](const Expr& expr) {
        if (mentions(expr, name_of(*let.stmt))) keep(&let);
      });
    }
    for (const Touch& read : std::ranges::equal_range(touches_, &user, {}, &Touch::site)) {
      for (const Touch& write : touches_) {
        if (read.access.reads() && !has(*write.site) && feeds(write, read)) keep(write.site);
      }
    }
  }

  [[nodiscard]] bool feeds(const Touch& write, const Touch& read) const {
    if (!write.access.writes || write.access.buffer != read.access.buffer) return false;
    if (write.last == nullptr) return may_flow(write.access, read.access, outline_.top_scope());
    return read.site >= write.first && read.site <= write.last &&
           may_flow(write.access, read.access, outline_.scope(*write.first));
  }

  const Outline& outline_;
  std::vector<Touch> touches_;  // in the order of their sites
  std::vector<bool> live_;
  Sites pending_;
};

struct EliminateDeadStores : WholeKernel {
  static constexpr StepInfo info{"eliminate_dead_stores", "Removes the stores on which no output depends.",
                                 2};

  static Kernel apply(const Outline& outline, std::monostate) {
    const LiveStatements live(outline);
    const Kernel result = outline.replace_each([&](const Site& site) {
      return site.is<Store>() && !live.has(site) ? std::optional(Block()) : std::nullopt;
    });
    return result == outline.kernel() ? result : result.with_body(without_idle_code(result->body));
  }
};

}  // namespace

StepKind eliminate_dead_stores_step() { return define<EliminateDeadStores>(); }

}  // namespace nestsmith
