#include <nestsmith/ir/analysis/work_limit.h>
#include <nestsmith/transforms/step_reader.h>
#include <nestsmith/tune/draft.h>

namespace nestsmith::tuning {
namespace {

// Some tenths of a second.
constexpr int64_t most_step_work = 3'000'000;
// A schedule that makes the kernel larger than this is slow to check, and no longer fits the code cache.
constexpr int64_t most_growth = 12'000;
constexpr size_t most_remembered = 20'000;

std::optional<Applied> checked_result(const std::string& step, const Outline& outline) {
  Tokens tokens(step);
  const WrittenStep written = read_step(tokens, StepList::builtin());
  try {
    const WorkLimit limit(most_step_work);
    Result<Applied> applied = written.step->apply(outline);
    if (!applied || !applied->changed) return std::nullopt;
    if (size_of(applied->kernel->body) > size_of(outline.kernel()->body) + most_growth) return std::nullopt;
    return *std::move(applied);
  } catch (const WorkLimitReached&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<Applied> StepMemo::result_of(const std::string& step, const Outline& outline) {
  const uint64_t key = hash_combine(outline.kernel().hash(), std::hash<std::string>()(step));
  if (const auto found = results_.find(key); found != results_.end()) return found->second;
  if (results_.size() >= most_remembered) results_.clear();
  return results_[key] = checked_result(step, outline);
}

bool Draft::apply_text(const std::string& step) {
  std::optional<Applied> applied = memo_->result_of(step, outline_);
  if (!applied) return false;
  history_.steps.push_back(*std::move(applied));
  outline_ = Outline(kernel());
  return true;
}

bool Draft::attempt(const std::function<bool()>& steps) {
  const size_t before = history_.steps.size();
  if (steps()) return true;
  if (history_.steps.size() == before) return false;
  history_.steps.erase(history_.steps.begin() + before, history_.steps.end());
  outline_ = Outline(kernel());
  return false;
}

}  // namespace nestsmith::tuning
