#include <fmt/core.h>
#include <nestsmith/fuzz/cases.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>

#include <algorithm>

namespace nestsmith::fuzz {
namespace {

constexpr size_t inputs_after_unequal_fingerprints = 12;

uint64_t digest_of(uint64_t index, const History& history) {
  uint64_t digest = hash_combine(index, history.start.hash());
  for (const Applied& step : history.steps) digest = hash_combine(digest, hash_text(step.text));
  return digest;
}

}  // namespace

void CasePlan::add_kernel(std::string name, const Kernel& kernel) {
  Subject subject(std::move(name), kernel, hash_combine(seed, kernel.hash()));
  subject.probe();
  subjects.push_back(std::move(subject));
}

void CasePlan::add_builtin_and_generated_kernels() {
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    const Kernel kernel = builtin.kernel();
    add_kernel(std::string(builtin.name), kernel);
    const bool has_floats = std::ranges::any_of(kernel->arguments, is_float, &Buffer::type);
    if (has_floats && !kernel->relaxed)
      add_kernel(fmt::format("{} --relaxed", builtin.name), kernel.relaxed());
  }
  generated_percent = 65;
}

Cases::Cases(CasePlan plan) : plan_(std::move(plan)), sampler_(plan_.steps, plan_.max_steps) {}

Outcome Cases::screen(uint64_t index, const Tally& tally) {
  Subject& subject = subject_of(index);
  const Setup setup = subject.draw_setup(random_for(index, Stream::Setup));
  CaseRecord record{index};
  const History history =
      sampler_.sample(setup.start, random_for(index, Stream::Steps),
                      plan_.audit ? auditor(index, record.refusals) : Sampler::Listener());
  Outcome worst = Outcome::Passed;
  record.proof = validate(index, subject, setup, history, [&](const Reference& reference) {
    worst = std::max(worst, Oracle(history, reference, isa_of(index)).screen());
    return worst == Outcome::Failed;
  });
  record.digest = digest_of(index, history);
  record.steps = sampler_.counts();
  if (worst != Outcome::Failed) tally(record);
  return worst;
}

std::optional<Proof> Cases::validate(uint64_t index, Subject& subject, const Setup& setup,
                                     const History& history,
                                     const std::function<bool(const Reference&)>& fails) const {
  const std::vector<const Reference*> references = subject.references_for(setup, keeps_sizes_free(history));
  if (std::ranges::any_of(references, [&](const Reference* reference) { return fails(*reference); }))
    return std::nullopt;
  Random random = random_for(index, Stream::Proof);
  if (!random.percent(plan_.proof_percent)) return std::nullopt;
  const Reference& first = *references.front();
  const Proof proof = Oracle(history, first, std::nullopt).proof();
  // Either a step used algebra, or a `max` or a zero hides a difference on those inputs.
  for (size_t trial = 0; proof == Proof::Unequal && trial < inputs_after_unequal_fingerprints; ++trial) {
    const InputRecipe recipe{random.next(), searching_styles[trial % searching_styles.size()]};
    const auto another = Reference::make(first.kernel(), recipe, Engine::Interpreter, interpreter_budget);
    if (another && fails(*another)) break;
  }
  return proof;
}

Sampler::Listener Cases::auditor(uint64_t index, std::vector<AuditedRefusal>& refusals) const {
  const Random random = random_for(index, Stream::Audit);
  return {.on_refusal = [random, &refusals](const History& so_far, size_t kind, Step& step,
                                            const Refusal& refusal) {
    if (refusal.kind == Refusal::Kind::Unsupported) return;
    const Kernel& kernel = so_far.kernel();
    const Need need = audit_refusal(step, kernel, refusal, random.stream(refusals.size()));
    refusals.push_back({kind, kernel, is_affine(kernel), step.text(), refusal, need});
  }};
}

std::vector<AuditedRefusal> Cases::audit(uint64_t index) {
  const Setup setup = subject_of(index).draw_setup(random_for(index, Stream::Setup));
  std::vector<AuditedRefusal> refusals;
  sampler_.sample(setup.start, random_for(index, Stream::Steps), auditor(index, refusals));
  return refusals;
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
  const auto suspect = [&](const History& so_far, Step& step) {
    finding.steps = first_steps(so_far, so_far.steps.size());
    finding.steps.push_back(step.text());
    announce(finding);
  };
  const History history = sampler_.sample(setup.start, random_for(index, Stream::Steps), {suspect});
  tally({index, digest_of(index, history), sampler_.counts()});

  finding.steps.clear();
  finding.culprit = Culprit::Interpreter;
  announce(finding);
  std::optional<Finding> found;
  validate(index, subject, setup, history, [&](const Reference& reference) {
    found = examine(history, reference, isa_of(index), finding, announce);
    return found.has_value();
  });
  if (found || !failed_before) return found;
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

}  // namespace nestsmith::fuzz
