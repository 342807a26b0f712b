#pragma once

#include <nestsmith/fuzz/report/markup.h>
#include <nestsmith/tune/report/roofline.h>
#include <nestsmith/tune/report/step_times.h>

namespace nestsmith::tuning {

// "12.3 G"
std::string with_prefix(double amount);

// An inline SVG, with a point for each whole time. The demand has operations and bytes.
fuzz::report::Markup roofline_plot(const KernelDemand& demand, const Roofs& roofs,
                                   std::span<const StepTime> times);

}  // namespace nestsmith::tuning
