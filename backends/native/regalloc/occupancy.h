#pragma once
// Which physical registers are busy at each tick, and with which live ranges.

#include <nestsmith/backends/native/mir/mir.h>

#include <algorithm>

namespace nestsmith::native {

struct TickSpan {
  uint32_t begin = 0;
  uint32_t end = 0;  // excluded
};

class Occupancy {
 public:
  explicit Occupancy(uint32_t ticks) : words_((ticks / word_ticks + 1) * max_physical_regs) {
    tenants_.reserve(ticks / 2);
    tenants_.emplace_back();
  }

  [[nodiscard]] bool is_free(unsigned reg, TickSpan span) const {
    return for_each_word(reg, span,
                         [&](size_t word, uint64_t ticks) { return (words_[word].busy & ticks) == 0; });
  }

  [[nodiscard]] bool is_clobbered(unsigned reg, TickSpan span) const {
    return !clobbered_.empty() && !for_each_word(reg, span, [&](size_t word, uint64_t ticks) {
      return (clobbered_[word] & ticks) == 0;
    });
  }

  void clobber(unsigned reg, TickSpan span) {
    clobbered_.resize(words_.size());
    for_each_word(reg, span, [&](size_t word, uint64_t ticks) {
      words_[word].busy |= ticks;
      clobbered_[word] |= ticks;
      return true;
    });
  }

  void occupy(unsigned reg, TickSpan span, uint32_t range) {
    for_each_word(reg, span, [&](size_t word, uint64_t ticks) {
      words_[word].busy |= ticks;
      tenants_.push_back({ticks, range, words_[word].tenant});
      words_[word].tenant = static_cast<uint32_t>(tenants_.size() - 1);
      return true;
    });
  }

  void vacate(unsigned reg, TickSpan span, uint32_t range) {
    for_each_word(reg, span, [&](size_t word, uint64_t ticks) {
      words_[word].busy &= ~ticks;
      uint32_t* link = &words_[word].tenant;
      while (tenants_[*link].range != range) link = &tenants_[*link].next;
      *link = tenants_[*link].next;
      return true;
    });
  }

  // Visits the ranges that are in `reg` during `span`, until `visit` gives false. It may visit one twice.
  template <class Visit>
  [[nodiscard]] bool for_each_tenant(unsigned reg, TickSpan span, const Visit& visit) const {
    return for_each_word(reg, span, [&](size_t word, uint64_t ticks) {
      uint64_t unexplained = words_[word].busy & ticks;
      for (uint32_t link = words_[word].tenant; unexplained != 0 && link != 0; link = tenants_[link].next) {
        const Tenant& tenant = tenants_[link];
        if ((tenant.ticks & unexplained) != 0 && !visit(tenant.range)) return false;
        unexplained &= ~tenant.ticks;
      }
      return true;
    });
  }

 private:
  static constexpr uint32_t word_ticks = 64;

  struct Word {
    uint64_t busy = 0;
    uint32_t tenant = 0;  // the head of a list
  };
  struct Tenant {
    uint64_t ticks = 0;
    uint32_t range = 0;
    uint32_t next = 0;
  };

  template <class Visit>
  static bool for_each_word(unsigned reg, TickSpan span, const Visit& visit) {
    const size_t last = (span.end - 1) / word_ticks;
    uint64_t ticks = ~uint64_t{0} << span.begin % word_ticks;
    for (size_t word = span.begin / word_ticks; word < last; ++word, ticks = ~uint64_t{0}) {
      if (!visit(word * max_physical_regs + reg, ticks)) return false;
    }
    return visit(last * max_physical_regs + reg,
                 ticks & ~uint64_t{0} >> (word_ticks - 1 - (span.end - 1) % word_ticks));
  }

  std::vector<Word> words_;
  std::vector<uint64_t> clobbered_;
  std::vector<Tenant> tenants_;
};

}  // namespace nestsmith::native
