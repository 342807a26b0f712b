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
  const auto blame = [&](FailureKind kind, const std::exception& cause) {
    suspect.kind = kind;
    suspect.detail = cause.what();
    send(encode(suspect));
  };
  set_deadline(hang_seconds);
  try {
    const std::optional<Finding> result = inquiry(announce);
    send(result ? encode(*result) : "");
  } catch (const StepFailure& failure) {
    blame(failure.kind, failure);
  } catch (const std::bad_alloc& exhausted) {
    blame(FailureKind::OutOfMemory, exhausted);
  } catch (const std::exception& exception) {
    blame(FailureKind::Crash, exception);
  }
}

}  // namespace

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
