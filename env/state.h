#pragma once
// The state of an episode, from which it can be replayed, and CompilerGym's CSV form of it.

#include <nestsmith/ir/error.h>

#include <optional>
#include <vector>

namespace nestsmith {

struct EnvState {
  std::string benchmark;
  std::optional<double> reward;
  double walltime = 0;  // seconds
  std::string commandline;

  // Ignores the walltime. Rewards must lie within 1e-5 of each other where both states have one.
  bool operator==(const EnvState& other) const;
};

// Both end with a line end.
inline constexpr std::string_view state_csv_header = "benchmark,reward,walltime,commandline\n";
// Text that a spreadsheet would take for a formula gets an apostrophe, which the reader takes off again.
// Throws Error for a state that could not be read back: no benchmark, a negative walltime, or a NaN.
std::string state_csv_row(const EnvState& state);

std::string states_to_csv(std::span<const EnvState> states, bool header = true);

// Takes Source::read(path), where "-" is standard input, or {name, text}. The header is optional, and may be
// in any case and order. Throws Error, which names the line and the cause.
std::vector<EnvState> read_states(const Source& csv);

}  // namespace nestsmith
