#include <fmt/core.h>
#include <nestsmith/fuzz/isolate.h>
#include <nestsmith/fuzz/process.h>
#include <nestsmith/fuzz/sampler.h>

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
  } catch (const InvalidResult& invalid) {
    blame(FailureKind::InvalidKernel, invalid);
  } catch (const std::exception& exception) {
    blame(FailureKind::Crash, exception);
  }
}

}  // namespace

std::optional<Finding> isolate(const Inquiry& inquiry, double hang_seconds) {
  Child child([&](const Child::Send& send) { inquire(inquiry, hang_seconds, send); });
  std::string latest;
  while (child.receive([&](std::string_view message) { latest = message; })) {
  }
  const Ending ending = child.wait();
  if (ending.clean()) return latest.empty() ? std::nullopt : std::optional(decode_finding(latest));
  Finding finding = latest.empty() ? Finding() : decode_finding(latest);
  finding.trial.hang_seconds = hang_seconds;
  finding.kind = ending.timed_out() ? FailureKind::Hang : FailureKind::Crash;
  finding.detail =
      ending.timed_out() ? fmt::format("still running after {:.3g} s", hang_seconds) : ending.describe();
  return finding;
}

}  // namespace nestsmith::fuzz
