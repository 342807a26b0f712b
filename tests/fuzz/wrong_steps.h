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
struct BlindRewrite : OnOneLoop {
  static constexpr StepInfo info{Rule::name, "Wrong on purpose"};

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    Loop changed = site->loop();
    Rule::rewrite(changed, outline.kernel());
    return outline.replace(*site, {statement(std::move(changed))});
  }
};

template <class Rule>
StepList builtin_steps_and() {
  StepList steps = StepList::builtin();
  steps.add(define<BlindRewrite<Rule>>());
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

struct Reverse {
  static constexpr std::string_view name = "reverse_blindly";
  static void rewrite(Loop& loop, const Kernel&) {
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

struct Hoard {
  static constexpr std::string_view name = "hoard";
  static void rewrite(Loop&, const Kernel&) {
    std::vector<std::string> hoard;
    while (hoard.size() < 1000) hoard.emplace_back(1 << 20, 'x');
  }
};

// Gives each test a folder for findings, which does not exist at first.
class WithFindingsFolder : public testing::Test {
 protected:
  ~WithFindingsFolder() override { std::filesystem::remove_all(out); }

  // Hidden ones too.
  [[nodiscard]] std::set<std::filesystem::path> finding_folders() const {
    std::set<std::filesystem::path> folders;
    for (const auto& entry : std::filesystem::directory_iterator(out)) {
      if (entry.is_directory()) folders.insert(entry.path());
    }
    return folders;
  }

  std::filesystem::path out = testing::TempDir() + "nestsmith-findings-" + std::to_string(getpid());
};

}  // namespace nestsmith::fuzz
