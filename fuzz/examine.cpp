#include <nestsmith/fuzz/examine.h>
#include <nestsmith/fuzz/oracle.h>
#include <nestsmith/ir/text/print.h>

#include <algorithm>

namespace nestsmith::fuzz {

std::vector<std::string> first_steps(const History& history, size_t count) {
  std::vector<std::string> texts(count);
  std::ranges::transform(std::span(history.steps).first(count), texts.begin(), &Applied::text);
  return texts;
}

std::optional<Finding> examine(const History& history, const Reference& reference, std::optional<Isa> isa,
                               Finding blank, const Announce& announce) {
  blank.trial = {reference.kernel()->sizes, reference.recipe(),   reference.engine(), isa,
                 blank.trial.limits,        blank.trial.arguments};
  const auto as_finding = [&](const Failure& failure) {
    blank.kind = failure.kind;
    blank.culprit = failure.culprit;
    blank.detail = failure.detail;
    blank.steps = first_steps(history, failure.steps);
    return blank;
  };
  const std::optional<Failure> failure =
      Oracle(history, reference, isa).diagnose([&](const Failure& suspect) {
        announce(as_finding(suspect));
      });
  if (!failure) return std::nullopt;
  blank.results.clear();
  for (size_t step = 0; step < failure->steps; ++step)
    blank.results.push_back(to_string(history.steps[step].kernel));
  return as_finding(*failure);
}

}  // namespace nestsmith::fuzz
