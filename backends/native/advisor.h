#pragma once
// The one open decision in register allocation: a live range finds no free register, so who gives way?

#include <nestsmith/ir/random.h>

#include <span>
#include <vector>

namespace nestsmith {

// What the allocator knows of a live range.
struct RangeSummary {
  float weight = 0;  // the cost of keeping it in memory, for its length; infinite if it cannot be split
  float reads = 0;   // these two are weighted by how often they run
  float writes = 0;
  uint32_t references = 0;
  uint32_t length = 0;  // in instructions
  uint8_t splits = 0;   // how many splits led to this range
  bool local = false;   // within straight-line code
  bool rematerializable = false;
};

struct EvictionCandidate {
  bool legal = false;
  bool is_hint = false;       // the incoming range would save a copy here
  uint32_t broken_hints = 0;  // occupants that save a copy by being here
  std::vector<RangeSummary> occupants;
};

struct EvictionQuestion {
  RangeSummary incoming;
  std::span<const EvictionCandidate> candidates;  // one for each register of its class; at least one is legal
  bool may_decline = false;
  float progress = 0;  // ranges that still wait, as a share of those at the start

  // The answer that evicts nothing, so that the incoming range is split.
  [[nodiscard]] size_t decline() const { return candidates.size(); }
  [[nodiscard]] bool allows(size_t answer) const {
    return answer < candidates.size() ? candidates[answer].legal : answer == decline() && may_decline;
  }
};

class EvictionAdvisor {
 public:
  virtual ~EvictionAdvisor() = default;
  // Any answer that the question allows gives right code. Another makes compilation throw Error.
  virtual size_t choose(const EvictionQuestion& question) = 0;
  // True promises to decline rather than evict a range that is no lighter than the incoming one. Such
  // candidates are then not legal, which spares the work of describing them.
  [[nodiscard]] virtual bool evicts_only_lighter() const { return false; }
};

// Evicts only ranges that are lighter than the incoming one: those that break the fewest hints, then the
// lightest.
class HeuristicAdvisor final : public EvictionAdvisor {
 public:
  size_t choose(const EvictionQuestion& question) override;
  [[nodiscard]] bool evicts_only_lighter() const override { return true; }
};

// Draws any allowed answer, for testing.
class RandomAdvisor final : public EvictionAdvisor {
 public:
  explicit RandomAdvisor(uint64_t seed) : random_(seed) {}
  size_t choose(const EvictionQuestion& question) override;

 private:
  Random random_;
};

}  // namespace nestsmith
