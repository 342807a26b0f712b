#pragma once
// Cuts a loop into several that run one after another, each with a part of its statements. Each part gets its
// own copy of the loops, guards and lets that it needs.

#include <nestsmith/transforms/rewrite/build.h>

namespace nestsmith {

class Fission {
 public:
  // `is_opened` says which loops and guards below `top` may be cut through; other statements stay whole.
  // `cuts_after` says which statements end a part.
  static Result<Fission> plan(const Outline& outline, const Site& top,
                              const std::function<bool(const Site&)>& is_opened,
                              const std::function<bool(const Site&)>& cuts_after);

  [[nodiscard]] size_t parts() const { return parts_; }
  [[nodiscard]] size_t part_of(const Site& site) const { return entry(site).parts.at(0); }
  [[nodiscard]] Verdict verdict() const;
  // The names that repeat stay with part `main`.
  [[nodiscard]] Kernel apply(size_t main = 0) const;

 private:
  struct Entry {
    bool opened = false;
    std::vector<size_t> parts;  // in which it appears, in order
  };

  Fission(const Outline& outline, const Site& top)
      : outline_(&outline), top_(&top), entries_(top.descendants + 1) {}

  [[nodiscard]] const Entry& entry(const Site& site) const { return entries_[&site - top_]; }
  Entry& entry(const Site& site) { return entries_[&site - top_]; }
  void place_declaration(const Site& declaration);
  [[nodiscard]] Stmt slice(const Site& site, size_t part) const;

  const Outline* outline_;
  const Site* top_;
  std::vector<Entry> entries_;
  size_t parts_ = 0;
};

}  // namespace nestsmith
