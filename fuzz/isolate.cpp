#include <nestsmith/fuzz/isolate.h>
#include <nestsmith/fuzz/process.h>

namespace nestsmith::fuzz {
namespace {

// Each message replaces the one before. The last is the result, or empty if there is none.
void inquire(const Inquiry& inquiry, double hang_seconds, const Child::Send& send) {
  Finding suspect;
  const Announce announce = [&](const Finding& finding) {
    suspect = finding;
    send(encode(finding));
    set_deadline(hang_seconds);
  };
  set_deadline(hang_seconds);
  try {
    const std::optional<Finding> result = inquiry(announce);
    send(result ? encode(*result) : "");
  } catch (const std::exception&) {
    const StepFailure failure = caught_failure();
    suspect.kind = failure.kind;
    suspect.detail = failure.what();
    send(encode(suspect));
  }
}

}  // namespace

StepFailure caught_failure() {
  try {
    throw;
  } catch (const StepFailure& failure) {
    return failure;
  } catch (const std::bad_alloc& exhausted) {
    return {FailureKind::OutOfMemory, exhausted.what()};
  } catch (const std::exception& exception) {
    return {FailureKind::Crash, exception.what()};
  }
}

std::optional<Finding> isolate(const Inquiry& inquiry, const Limits& limits) {
  Child child([&](const Child::Send& send) {
    limit_memory(limits.memory_bytes);
    inquire(inquiry, limits.hang_seconds, send);
  });
  std::string latest;
  while (child.receive([&](std::string_view message) { latest = message; })) {
  }
  const Ending ending = child.wait();
  if (ending.clean()) return latest.empty() ? std::nullopt : std::optional(decode_finding(latest));
  Finding finding = latest.empty() ? Finding() : decode_finding(latest);
  finding.trial.limits = limits;
  const StepFailure failure = ending.as_failure(limits);
  finding.kind = failure.kind;
  finding.detail = failure.what();
  return finding;
}

}  // namespace nestsmith::fuzz
