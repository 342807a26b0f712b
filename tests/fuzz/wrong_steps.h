#pragma once
// Steps that are wrong on purpose, each in one way, and campaigns that include them.

#include <gtest/gtest.h>
#include <nestsmith/fuzz/campaign.h>
#include <nestsmith/ir/traverse.h>

#include <csignal>
#include <thread>

namespace nestsmith::fuzz {

// Rewrites one loop, with no check at all.
template <class Rule>
struct LoopRewrite {
  static constexpr StepInfo info{Rule::name, "Wrong on purpose"};
  Name loop;

  Fields fields() { return {{"", "L", Meaning::Loop, &loop}}; }
  [[nodiscard]] Result<const Site*> match(const Outline& outline) const { return outline.loop(loop); }
  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    Loop changed = site->loop();
    Rule::rewrite(changed, outline.kernel());
    return outline.replace(*site, {statement(std::move(changed))});
  }
};

template <class Rule>
StepList builtin_steps_and() {
  StepList steps = StepList::builtin();
  steps.add(define<LoopRewrite<Rule>>());
  return steps;
}

struct DropLast {
  static constexpr std::string_view name = "drop_last";
  static void rewrite(Loop& loop, const Kernel&) { loop.hi = loop.hi - 1; }
};

struct RunPastTheEnd {
  static constexpr std::string_view name = "run_past_the_end";
  static void rewrite(Loop& loop, const Kernel&) { loop.hi = loop.hi + 1; }
};

struct LoseTheIndex {
  static constexpr std::string_view name = "lose_the_index";
  static void rewrite(Loop& loop, const Kernel&) { loop.var = Name("lost"); }
};

// Right at the sizes at which it is applied, and at no others.
struct TrustTheSize {
  static constexpr std::string_view name = "trust_the_size";
  static void rewrite(Loop& loop, const Kernel& kernel) {
    for (const Size& size : kernel->sizes)
      loop.hi = minimum(loop.hi, substitute(loop.hi, size.name, integer(size.value)));
    loop.lo = minimum(loop.lo, loop.lo + 1);
  }
};

// Takes `relaxed` as a licence for anything.
struct DropLastIfRelaxed {
  static constexpr std::string_view name = "drop_last_if_relaxed";
  static void rewrite(Loop& loop, const Kernel& kernel) {
    loop.hi = kernel->relaxed ? loop.hi - 1 : maximum(loop.hi, loop.lo);
  }
};

// Right for a float sum only under `relaxed`, where alone it does anything.
struct ReverseIfRelaxed {
  static constexpr std::string_view name = "reverse_if_relaxed";
  static void rewrite(Loop& loop, const Kernel& kernel) {
    if (!kernel->relaxed) {
      loop.hi = maximum(loop.hi, loop.lo);
      return;
    }
    loop.body = substitute(loop.body, loop.var, loop.lo + loop.hi - 1 - variable(loop.var));
  }
};

struct Abort {
  static constexpr std::string_view name = "abort";
  static void rewrite(Loop&, const Kernel&) { std::abort(); }
};

struct Throw {
  static constexpr std::string_view name = "throw";
  static void rewrite(Loop&, const Kernel&) { throw std::logic_error("thrown on purpose"); }
};

struct Stall {
  static constexpr std::string_view name = "stall";
  static void rewrite(Loop&, const Kernel&) { std::this_thread::sleep_for(std::chrono::hours(1)); }
};

// Gives each test a folder for findings, which does not exist at first.
class WithFindingsFolder : public testing::Test {
 protected:
  ~WithFindingsFolder() override { std::filesystem::remove_all(out); }

  std::filesystem::path out = testing::TempDir() + "nestsmith-findings-" + std::to_string(getpid());
};

}  // namespace nestsmith::fuzz
