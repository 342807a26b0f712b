// A campaign that is killed, interrupted or short of disk goes on where it stopped.

#include <gmock/gmock.h>
#include <nestsmith/fuzz/process.h>
#include <nestsmith/fuzz/targets/function_step.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/write_file.h>
#include <sys/resource.h>

#include <fstream>
#include "wrong_steps.h"

namespace nestsmith::fuzz {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Right, but for loops whose names hash so. Its findings therefore arrive all through a campaign.
template <class Fault, uint64_t odds>
struct Seldom {
  static constexpr std::string_view name = Fault::name;
  static void rewrite(Loop& loop, const Kernel& kernel) {
    if (loop.var.hash() % odds == Name("i_i").hash() % odds) Fault::rewrite(loop, kernel);
  }
};

class Resume : public WithFindingsFolder {
 protected:
  Resume() {
    plan.steps.add(define<BlindRewrite<Seldom<DropLast, 7>>>());
    plan.steps.add(define<BlindRewrite<Seldom<Abort, 11>>>());
    plan.add_kernel("scale",
                    parse_kernel("kernel k(N = 9) { inout A: i32[N]; for i in 0..N { A[i] *= 3 } }"));
  }

  // All that must not depend on how the campaign got there, the saved files included.
  static std::string outcome_of(const CampaignReport& report) {
    std::ostringstream text;
    text << report.cases << ' ' << report.digest << ' ' << report.fired << ' ' << report.proved << '\n'
         << testing::PrintToString(report.step_pairs) << '\n';
    for (const RefusalCount& refusal : report.refusals) text << refusal.count << refusal.reason << '\n';
    for (const FindingGroup& group : report.findings) {
      text << group.folder.filename() << ' ' << group.count << ' ' << group.first_case << '\n'
           << encode(load_finding(group.folder)) << '\n';
    }
    return text.str();
  }

  std::string unbroken_outcome() {
    const CampaignReport report = run_campaign(plan, options);
    EXPECT_GE(report.findings.size(), 2);
    const std::string outcome = outcome_of(report);
    fs::remove_all(out);
    return outcome;
  }

  // Leaves an unfinished campaign that has a reduced finding.
  FindingGroup interrupt() {
    std::optional<FindingGroup> found;
    options.cases = std::numeric_limits<int64_t>::max();
    options.on_new_group = [&](const FindingGroup& group) { found = group; };
    options.on_progress = [&](const CampaignReport&) { return !found; };
    EXPECT_TRUE(run_campaign(plan, options).interrupted);
    options.on_new_group = {};
    options.on_progress = [](const CampaignReport&) { return false; };
    return found.value();
  }

  [[nodiscard]] fs::path state_file() const {
    for (const fs::directory_entry& file : fs::directory_iterator(out)) {
      if (file.path().extension() == ".json") return file.path();
    }
    return {};
  }

  CasePlan plan{.max_steps = 5};
  std::string notes;
  CampaignOptions options{
      .cases = 400, .jobs = 2, .out = out, .on_note = [this](const auto& note) { notes += note; }};
};

TEST_F(Resume, KilledAtRandomMomentsItEndsAsAnUnbrokenRunDoes) {
  const std::string expected = unbroken_outcome();
  Random random(1);
  int kills = 0;
  int resumptions = 0;
  std::string outcome;
  // The moments come ever later, so that even a slow machine gets to the end.
  for (; outcome.empty(); ++kills) {
    options.jobs = static_cast<int>(random.between(1, 3));
    Child campaign([&](const Child::Send& send) {
      options.on_note = [&](const std::string&) { send(""); };
      send(outcome_of(run_campaign(plan, options)));
    });
    const Child* const running = &campaign;
    wait_for_an_ending({&running, 1}, static_cast<double>(random.between(1, 60 + 15 * kills)) / 1000);
    kill(campaign.id(), SIGKILL);
    while (campaign.receive([&](std::string_view message) {
      resumptions += message.empty() ? 1 : 0;
      outcome = message;
    })) {
    }
    for (const fs::path& folder : fs::exists(out) ? finding_folders() : std::set<fs::path>()) {
      if (folder.extension() == ".drafts") continue;
      EXPECT_NO_THROW(load_finding(folder)) << folder;
    }
  }
  EXPECT_GT(resumptions, 1);
  EXPECT_EQ(outcome, expected);
  for (const fs::path& folder : finding_folders()) EXPECT_THAT(expected, HasSubstr(folder.filename()));
}

TEST_F(Resume, AfterAFullDiskItEndsAsAnUnbrokenRunDoes) {
  const std::string expected = unbroken_outcome();
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  for (const rlim_t bytes : {0, 200, 3000}) {
    // Full at once, or else from the first finding on.
    const rlimit full{bytes, usual.rlim_max};
    if (bytes == 0) setrlimit(RLIMIT_FSIZE, &full);
    options.on_new_group = [&](const FindingGroup&) { setrlimit(RLIMIT_FSIZE, &full); };
    options.on_note = [&](const std::string&) { setrlimit(RLIMIT_FSIZE, bytes == 3000 ? &full : &usual); };
    std::string error;
    try {
      run_campaign(plan, options);
    } catch (const Error& refusal) {
      error = refusal.what();
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_THAT(error, HasSubstr("File too large")) << bytes;
  }
  options.on_new_group = {};
  options.on_note = [&](const std::string& note) { notes += note; };
  EXPECT_EQ(outcome_of(run_campaign(plan, options)), expected);
  EXPECT_THAT(notes, HasSubstr("Resuming"));
}

TEST_F(Resume, AKilledWorkerCostsNothing) {
  const std::string expected = unbroken_outcome();
  int killed = 0;
  options.on_progress = [&](const CampaignReport&) {
    pid_t first_worker = 0;
    std::ifstream("/proc/thread-self/children") >> first_worker;
    if (killed == 0 && first_worker > 0 && kill(first_worker, SIGKILL) == 0) ++killed;
    return true;
  };
  EXPECT_EQ(outcome_of(run_campaign(plan, options)), expected);
  EXPECT_EQ(killed, 1);
}

TEST_F(Resume, ItStartsAgainOnceAFindingIsMendedAndKeepsTheOldFolder) {
  interrupt();
  const std::set<fs::path> before = finding_folders();
  plan.steps = StepList::builtin();
  for (const char* name : {"drop_last", "abort"})
    plan.steps.add(loop_step(name, [](const Kernel& kernel, Name) { return kernel; }));
  EXPECT_EQ(run_campaign(plan, options).failed_cases(), 0);
  EXPECT_THAT(notes, HasSubstr("no longer fails"));
  EXPECT_EQ(finding_folders(), before);
}

TEST_F(Resume, AStateThatCannotBeReadIsNamedAndKept) {
  interrupt();
  for (const auto& [text, cause] :
       {std::pair(R"({"format": 2})", "its format is 2"), {"{", "remove that file"}}) {
    write_file(state_file(), text);
    EXPECT_THAT([&] { run_campaign(plan, options); }, ThrowsMessage<Error>(HasSubstr(cause)));
    EXPECT_EQ(Source::read(state_file()).text, text);
  }
}

TEST_F(Resume, TheSameCampaignIsRefusedAFolderThatAnotherMayShare) {
  options.cases = std::numeric_limits<int64_t>::max();
  CampaignOptions second = options;
  options.on_progress = [&](const CampaignReport&) {
    EXPECT_THAT([&] { run_campaign(plan, second); }, ThrowsMessage<Error>(HasSubstr("already running")));
    second.cases = 5;
    EXPECT_EQ(run_campaign(plan, second).cases, 5);
    return false;
  };
  for (const FindingGroup& group : run_campaign(plan, options).findings)
    EXPECT_NO_THROW(load_finding(group.folder));
  EXPECT_EQ(second.cases, 5);
}

}  // namespace
}  // namespace nestsmith::fuzz
