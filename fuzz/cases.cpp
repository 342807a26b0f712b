#include <fmt/core.h>
#include <nestsmith/fuzz/cases.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>

#include <algorithm>

namespace nestsmith::fuzz {
namespace {

uint64_t digest_of(uint64_t index, const History& history) {
  uint64_t digest = hash_combine(index, history.start.hash());
  for (const Applied& step : history.steps) digest = hash_combine(digest, hash_text(step.text));
  return digest;
}

std::vector<std::string> first_steps(const History& history, size_t count) {
  std::vector<std::string> texts(count);
  std::ranges::transform(std::span(history.steps).first(count), texts.begin(), &Applied::text);
  return texts;
}

}  // namespace

void CasePlan::add_kernel(std::string name, const Kernel& kernel) {
  Subject subject(std::move(name), kernel, hash_combine(seed, kernel.hash()));
  subject.probe();
  subjects.push_back(std::move(subject));
}

void CasePlan::add_builtin_and_generated_kernels() {
  for (const BuiltinKernel& builtin : builtin_kernels())
    add_kernel(std::string(builtin.name), builtin.kernel());
  generated_percent = 65;
}

Cases::Cases(CasePlan plan) : plan_(std::move(plan)), sampler_(plan_.steps, plan_.max_steps) {}

Outcome Cases::screen(uint64_t index, const Tally& tally) {
  Subject& subject = subject_of(index);
  const Setup setup = subject.draw_setup(random_for(index, Stream::Setup));
  const History history = sampler_.sample(setup.start, random_for(index, Stream::Steps));
  Outcome worst = Outcome::Passed;
  for (const Reference* reference : subject.references_for(setup, keeps_sizes_free(history))) {
    worst = std::max(worst, Oracle(history, plan_.steps, *reference, isa_of(index)).screen());
    if (worst == Outcome::Failed) return worst;
  }
  tally(digest_of(index, history), sampler_.counts());
  return worst;
}

std::optional<Finding> Cases::investigate(uint64_t index, bool failed_before, const Tally& tally,
                                          const Announce& announce) {
  Subject& subject = subject_of(index);
  Finding finding{.culprit = Culprit::Interpreter,
                  .origin = fmt::format("case {} of seed {}, on {}", index, plan_.seed, subject.name()),
                  .kernel = to_string(subject.kernel()),
                  .trial = {.isa = isa_of(index)}};
  announce(finding);
  const Setup setup = subject.draw_setup(random_for(index, Stream::Setup));
  finding.kernel = to_string(setup.start);
  finding.culprit = Culprit::Step;
  const History history =
      sampler_.sample(setup.start, random_for(index, Stream::Steps), [&](const History& so_far, Step& step) {
        finding.steps = first_steps(so_far, so_far.steps.size());
        finding.steps.push_back(step.text());
        announce(finding);
      });
  tally(digest_of(index, history), sampler_.counts());

  finding.steps.clear();
  finding.culprit = Culprit::Interpreter;
  announce(finding);
  for (const Reference* reference : subject.references_for(setup, keeps_sizes_free(history))) {
    if (auto found = examine(history, plan_.steps, *reference, isa_of(index), finding, announce))
      return found;
  }
  if (!failed_before) return std::nullopt;
  finding.kind = FailureKind::Flaky;
  finding.steps = first_steps(history, history.steps.size());
  finding.culprit = Culprit::Step;
  finding.detail =
      "the case failed, and passed in a new process; the cause may lie in an earlier step or case";
  return finding;
}

Random Cases::random_for(uint64_t index, Stream stream) const {
  return Random(plan_.seed).stream(index).stream(static_cast<uint64_t>(stream));
}

Subject& Cases::subject_of(uint64_t index) {
  Random random = random_for(index, Stream::Subject);
  if (!plan_.subjects.empty() && !random.percent(plan_.generated_percent)) {
    return plan_.subjects[index % plan_.subjects.size()];
  }
  const uint64_t seed = random.next();
  return generated_.emplace(fmt::format("`generate --seed {}`", seed), generate_kernel(seed), seed);
}

std::optional<Isa> Cases::isa_of(uint64_t index) const {
  if (supported_isas().empty()) return std::nullopt;
  return random_for(index, Stream::Isa).pick(supported_isas());
}

std::optional<Finding> examine(const History& history, const StepList& steps, const Reference& reference,
                               std::optional<Isa> isa, Finding blank, const Announce& announce) {
  blank.trial = {reference.kernel()->sizes, reference.seed(), reference.engine(), isa,
                 blank.trial.hang_seconds};
  const auto as_finding = [&](const Failure& failure) {
    blank.kind = failure.kind;
    blank.culprit = failure.culprit;
    blank.detail = failure.detail;
    blank.steps = first_steps(history, failure.steps);
    return blank;
  };
  const std::optional<Failure> failure =
      Oracle(history, steps, reference, isa).diagnose([&](const Failure& suspect) {
        announce(as_finding(suspect));
      });
  return failure ? std::optional(as_finding(*failure)) : std::nullopt;
}

}  // namespace nestsmith::fuzz
