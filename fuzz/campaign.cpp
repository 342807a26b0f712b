// The supervisor: starts workers, replaces those that die, and collects their findings.

#include <nestsmith/fuzz/campaign.h>
#include <nestsmith/fuzz/finding_store.h>
#include <nestsmith/fuzz/worker.h>
#include <poll.h>

#include <algorithm>
#include <chrono>

namespace nestsmith::fuzz {
namespace {

constexpr double progress_seconds = 0.1;
// How long an interrupted campaign waits for the cases that are under way.
constexpr double grace_seconds = 1;
// A poor schedule can be this many times slower than the kernel as given, without being a hang.
constexpr double slowdown_allowed = 200;

class Supervisor {
 public:
  Supervisor(CasePlan plan, const CampaignOptions& options)
      : options_(&options),
        hang_seconds_(options.limits.hang_seconds),
        cases_(std::move(plan)),
        board_(cases_.plan().steps.kinds().size(), options.jobs),
        store_(options.out),
        workers_(options.jobs) {
    for (const Subject& subject : cases_.plan().subjects) {
      hang_seconds_ =
          std::max(hang_seconds_, options.limits.hang_seconds + slowdown_allowed * subject.run_seconds());
    }
    board_.totals[0].limit = options.cases;
  }

  CampaignReport run() {
    const double cpu_before = cpu_seconds_used();
    for (size_t seat = 0; seat < workers_.size(); ++seat) start_worker(seat);
    while (!interrupted_at_ || elapsed() < *interrupted_at_ + grace_seconds) {
      if (!serve_workers()) break;
      check_limits();
    }
    workers_.clear();
    CampaignReport result = report();
    if (cases_.plan().audit) result.audit = audit();
    result.cpu_seconds = cpu_seconds_used() - cpu_before;
    return result;
  }

 private:
  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  void start_worker(size_t seat) {
    workers_[seat] = std::make_unique<Child>(
        [&](const Child::Send& send) { run_worker(cases_, board_, seat, hang_seconds_, send); });
  }

  // Waits a moment for findings and deaths. False if no worker is left.
  bool serve_workers() {
    std::vector<pollfd> pipes;
    pipes.reserve(workers_.size());
    for (const auto& worker : workers_) pipes.push_back({worker ? worker->descriptor() : -1, POLLIN, 0});
    const double left = options_->seconds - elapsed();
    const double wait = left > 0 ? std::min(left, progress_seconds) : progress_seconds;
    poll(pipes.data(), pipes.size(), static_cast<int>(wait * 1000) + 1);
    for (size_t seat = 0; seat < workers_.size(); ++seat) {
      if (pipes[seat].revents != 0 && !workers_[seat]->receive(std::bind_front(&Supervisor::record, this))) {
        retire(seat);
      }
    }
    return std::ranges::any_of(workers_, [](const auto& worker) { return worker != nullptr; });
  }

  void record(std::string_view message) {
    const FindingGroup& group = store_.add(decode_finding(message));
    if (group.count == 1 && options_->on_new_group) options_->on_new_group(group);
  }

  void retire(size_t seat) {
    const Ending ending = std::exchange(workers_[seat], nullptr)->wait();
    if (ending.clean()) return;
    if (!board_.seats[seat].current_case) {
      throw std::system_error(std::make_error_code(std::errc::no_child_process),
                              "a worker ended between cases, " + ending.describe());
    }
    board_.seats[seat].timed_out = ending.timed_out();
    start_worker(seat);
  }

  void check_limits() {
    const double now = elapsed();
    if (options_->on_progress && now >= last_progress_ + progress_seconds) {
      last_progress_ = now;
      if (!options_->on_progress(report()) && !interrupted_at_) interrupted_at_ = now;
    }
    if (interrupted_at_ || now >= options_->seconds) board_.totals[0].limit = 0;
  }

  [[nodiscard]] CampaignReport report() const {
    const Scoreboard::Totals& totals = board_.totals[0];
    CampaignReport result{.cases = totals.cases,
                          .inconclusive = totals.inconclusive,
                          .fingerprinted = totals.fingerprinted,
                          .proved = totals.proved,
                          .digest = totals.digest,
                          .seconds = elapsed(),
                          .interrupted = interrupted_at_.has_value(),
                          .findings = store_.groups()};
    for (const Scoreboard::StepTotals& step : board_.steps.items())
      result.steps.push_back({step.applied, step.refused, step.cases});
    return result;
  }

  // Workers pass on only the numbers of the cases with examples, so those are drawn again here.
  AuditCount gather(const Scoreboard::AuditTotals& totals, size_t kind, bool affine,
                    std::vector<AuditedRefusal>& examples) {
    std::vector<uint64_t> words(totals.examples.begin(), totals.examples.end());
    std::erase(words, 0);
    std::ranges::sort(words, std::greater());
    for (const uint64_t word : words) {
      const uint64_t index = Example::index_of(word);
      for (AuditedRefusal& audited : cases_.audit(index)) {
        if (audited.kind != kind || audited.affine != affine || audited.need != Need::Needless ||
            Example::pack(index, size_of(audited.kernel->body)) != word)
          continue;
        examples.push_back(std::move(audited));
        break;
      }
    }
    AuditCount count;
    std::ranges::copy(totals.by_need, count.by_need.begin());
    return count;
  }

  std::vector<StepAudit> audit() {
    std::vector<StepAudit> steps(board_.steps.items().size());
    for (size_t kind = 0; kind < steps.size(); ++kind) {
      steps[kind].affine = gather(board_.steps[kind].affine, kind, true, steps[kind].examples);
      steps[kind].other = gather(board_.steps[kind].other, kind, false, steps[kind].examples);
    }
    return steps;
  }

  const CampaignOptions* options_;
  double hang_seconds_;
  Cases cases_;
  Scoreboard board_;
  FindingStore store_;
  std::vector<std::unique_ptr<Child>> workers_;  // null once a seat has no more to do
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double last_progress_ = 0;
  std::optional<double> interrupted_at_;
};

}  // namespace

CampaignReport run_campaign(CasePlan plan, const CampaignOptions& options) {
  if (options.jobs < 1) throw Error("a campaign needs at least one job");
  return Supervisor(std::move(plan), options).run();
}

}  // namespace nestsmith::fuzz
