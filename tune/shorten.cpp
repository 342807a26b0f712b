#include <nestsmith/tune/shorten.h>

namespace nestsmith::tuning {

History shortened(History history, StepMemo& memo,
                  const std::function<bool(const Kernel& shorter, const Kernel& longer)>& is_as_good) {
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
