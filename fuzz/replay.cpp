#include <nestsmith/fuzz/cases.h>
#include <nestsmith/fuzz/replay.h>
#include <nestsmith/ir/text/parse.h>

#include <algorithm>

namespace nestsmith::fuzz {
namespace {

std::optional<Isa> isa_to_replay(const Finding& finding) {
  const std::optional<Isa> isa = finding.trial.isa;
  if (!isa || std::ranges::count(supported_isas(), *isa) != 0) return isa;
  if (finding.culprit != Culprit::Native) return std::nullopt;
  throw Error("this finding needs " + std::string(name_of(*isa)) + ", which this processor lacks");
}

// One line at a time, so that a crash is blamed on the right one. Empty if a step is refused.
std::optional<History> apply_again(const Kernel& kernel, const Finding& saved, const StepList& steps,
                                   const Announce& announce) {
  History history{kernel};
  Finding suspect = saved;
  suspect.culprit = Culprit::Step;
  suspect.steps.clear();
  for (const std::string& line : saved.steps) {
    suspect.steps.push_back(line);
    announce(suspect);
    const ScriptResult result = run_script(history.kernel(), {steps_file, line}, steps);
    if (result.refusal) return std::nullopt;
    for (const Applied& applied : result.history.steps) {
      verify_result(applied);
      history.steps.push_back(applied);
    }
  }
  return history;
}

}  // namespace

std::optional<Finding> replay(const Finding& finding, const StepList& steps) {
  const Kernel kernel = parse_kernel(Source{kernel_file, finding.kernel});
  check_script({steps_file, finding.script()}, steps);
  const Kernel resized = kernel.with_sizes(finding.trial.sizes);
  const std::optional<Isa> isa = isa_to_replay(finding);
  const auto inquiry = [&](const Announce& announce) -> std::optional<Finding> {
    const std::optional<History> history = apply_again(kernel, finding, steps, announce);
    if (!history) return std::nullopt;
    Finding untransformed{FailureKind::Fault, Culprit::Interpreter, {}, finding.origin, finding.kernel, {},
                          finding.trial};
    announce(untransformed);
    const auto reference = Reference::make(keeps_sizes_free(*history) ? resized : kernel,
                                           finding.trial.inputs, finding.trial.engine);
    if (reference) return examine(*history, *reference, isa, finding, announce);
    untransformed.detail = reference.error().message;
    return untransformed;
  };
  return isolate(inquiry, finding.trial.limits);
}

}  // namespace nestsmith::fuzz
