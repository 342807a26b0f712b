#pragma once
// A page about a script: the time after each step, what each step changed, and a roofline plot.

#include <nestsmith/transforms/script.h>

namespace nestsmith {

struct TuningReportOptions {
  int threads = 1;
  // For timing the states between the first and the last, roughly. One that is too slow for its share gets a
  // lower bound.
  double seconds = 5;
};

// One HTML file, which needs no network and no scripts. Measures everything anew, on seeded inputs.
// Throws Error if the first or the last kernel faults or is past a limit.
std::string tuning_report(const History& history, const TuningReportOptions& options = {});

}  // namespace nestsmith
