#include <nestsmith/tune/shorten.h>

#include <algorithm>

namespace nestsmith::tuning {
namespace {

// Without the steps that lead back to an earlier kernel.
History without_detours(const History& history) {
  History direct{history.start};
  for (const Applied& step : history.steps) {
    const auto earlier = std::ranges::find(direct.steps, step.kernel, &Applied::kernel);
    if (step.kernel == history.start) {
      direct.steps.clear();
    } else if (earlier != direct.steps.end()) {
      direct.steps.erase(earlier + 1, direct.steps.end());
    } else {
      direct.steps.push_back(step);
    }
  }
  return direct;
}

}  // namespace

History shortened(History history, StepMemo& memo,
                  const std::function<bool(const Kernel& shorter, const Kernel& longer)>& is_as_good) {
  history = without_detours(history);
  for (size_t dropped = history.steps.size(); dropped-- > 0;) {
    Draft draft(history.start, memo);
    for (size_t step = 0; step < history.steps.size(); ++step) {
      if (step != dropped) draft.apply_text(history.steps[step].text);
    }
    if (is_as_good(draft.kernel(), history.kernel())) history = draft.history();
  }
  return history;
}

}  // namespace nestsmith::tuning
