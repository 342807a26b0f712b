#include <nestsmith/fuzz/process.h>
#include <nestsmith/fuzz/reducer/search.h>
#include <nestsmith/fuzz/replay.h>
#include <poll.h>

#include <unordered_set>

namespace nestsmith::fuzz {
namespace {

// The first byte of a message says what the finding after it is.
constexpr char smaller_tag = '+';
constexpr char suspect_tag = '?';

// Shared between processes.
struct SearchCursor {
  size_t pass = 0;
  size_t candidate = 0;
  size_t idle_passes = 0;  // that have ended since the last gain
  bool in_attempt = false;
  bool listed = false;
};

// Text is what is saved, so a finding counts only if that reads back.
std::optional<Witness> readable(const Finding& finding) {
  try {
    return Witness::of(finding);
  } catch (const Error&) {
    return std::nullopt;
  }
}

class Searcher {
 public:
  Searcher(const Finding& start, std::span<const ReducerPass> passes, const SearchPlan& plan)
      : passes_(passes),
        plan_(plan),
        steps_(steps_for(start.target, plan.limits, *plan.steps)),
        best_(start) {}

  bool run(const std::function<void(const Finding&)>& on_smaller) {
    while (!is_done()) {
      Child child([&](const Child::Send& send) { work(send); });
      std::string suspect;
      const auto on_message = [&](std::string_view message) {
        if (message[0] == smaller_tag) on_smaller(best_ = decode_finding(message.substr(1)));
        suspect = message[0] == suspect_tag ? message.substr(1) : "";
      };
      do {
        if (!wait_for(child)) return false;
      } while (child.receive(on_message));
      const Ending ending = child.wait();
      if (is_done()) break;
      if (is_gain(suspect, ending)) {
        cursor().idle_passes = 0;
        on_smaller(best_);
      } else if (cursor().listed) {
        ++cursor().candidate;
      } else {
        end_pass();
      }
    }
    return true;
  }

 private:
  [[nodiscard]] SearchCursor& cursor() const { return cursor_[0]; }
  // The pass with the last gain must come round again whole.
  [[nodiscard]] bool is_done() const { return cursor().idle_passes > passes_.size(); }

  void end_pass() const { cursor() = {(cursor().pass + 1) % passes_.size(), 0, cursor().idle_passes + 1}; }

  [[nodiscard]] bool wait_for(const Child& child) const {
    pollfd pipe{child.descriptor(), POLLIN, 0};
    while (!plan_.deadline.passed()) {
      if (poll(&pipe, 1, static_cast<int>(std::clamp(plan_.deadline.left(), 0.0, 0.05) * 1000) + 1) > 0)
        return true;
    }
    return false;
  }

  bool is_gain(const std::string& suspect, const Ending& ending) {
    if (suspect.empty() || !cursor().in_attempt) return false;
    Finding finding = decode_finding(suspect);
    const StepFailure failure = ending.as_failure(plan_.limits);
    finding.kind = failure.kind;
    finding.detail = failure.what();
    if (!plan_.sought.is_shown_by(finding) || !readable(finding)) return false;
    best_ = std::move(finding);
    return true;
  }

  // In the child.
  void work(const Child::Send& send) const {
    limit_memory(plan_.limits.memory_bytes);
    Attempts attempts(plan_.sought, steps_, plan_.limits.hang_seconds,
                      [&](const Finding& suspect) { send(suspect_tag + encode(suspect)); });
    std::unordered_set<uint64_t> tried;
    cursor().in_attempt = cursor().listed = false;
    Witness best = Witness::of(best_);
    while (!is_done()) {
      cursor().listed = false;
      const Candidates candidates = passes_[cursor().pass](best, steps_);
      cursor().listed = true;
      std::optional<Witness> smaller;
      while (!smaller && cursor().candidate < candidates.size()) {
        const std::optional<Finding> found = try_candidate(candidates[cursor().candidate], attempts, tried);
        if (found) smaller = readable(*found);
        if (smaller) send(smaller_tag + encode(*found));
        if (!smaller) ++cursor().candidate;
      }
      if (smaller) {
        best = std::move(*smaller);
        cursor().idle_passes = 0;
      } else {
        end_pass();
      }
    }
  }

  std::optional<Finding> try_candidate(const Candidates::value_type& make, Attempts& attempts,
                                       std::unordered_set<uint64_t>& tried) const {
    set_deadline(plan_.limits.hang_seconds);
    std::optional<Witness> candidate;
    try {
      candidate = make();
    } catch (const std::exception&) {
      return std::nullopt;  // a fold runs steps, which may throw anything
    }
    if (!candidate) return std::nullopt;
    const uint64_t hash = candidate->hash();
    if (plan_.harmless.contains(hash) || !tried.insert(hash).second) return std::nullopt;
    cursor().in_attempt = true;
    std::optional<Finding> found = attempts.attempt(*candidate);
    cursor().in_attempt = false;
    if (!attempts.failed()) plan_.harmless.add(hash);
    return found;
  }

  std::span<const ReducerPass> passes_;
  const SearchPlan& plan_;
  StepList steps_;
  Finding best_;
  SharedArray<SearchCursor> cursor_{1};
};

}  // namespace

std::span<const ReducerPass> shrinking_passes() {
  static const std::vector<ReducerPass> passes = {fewer_steps,
                                                  lower_run_sizes,
                                                  kernel_pass(EditFamily::Statements),
                                                  plainer_steps,
                                                  kernel_pass(EditFamily::Sizes),
                                                  kernel_pass(EditFamily::Control),
                                                  kernel_pass(EditFamily::Buffers),
                                                  kernel_pass(EditFamily::Declarations),
                                                  kernel_pass(EditFamily::Expressions),
                                                  kernel_pass(EditFamily::Leftovers),
                                                  retargeted_step};
  return passes;
}

std::span<const ReducerPass> polishing_passes() {
  static const std::vector<ReducerPass> passes = {plain_names, plainer_inputs};
  return passes;
}

bool search(const Finding& start, std::span<const ReducerPass> passes, const SearchPlan& plan,
            const std::function<void(const Finding&)>& on_smaller) {
  return Searcher(start, passes, plan).run(on_smaller);
}

}  // namespace nestsmith::fuzz
