// Tuning. Results are the fields of the dataclasses in nestsmith.tuning.

#include <nestsmith/tune/tune.h>

#include "bindings.h"
#include "interruption.h"

namespace nestsmith::python {
namespace {

nb::dict tuned_fields(const Kernel& kernel, double seconds, int threads, uint64_t seed,
                      std::optional<int64_t> trials, const nb::object& on_progress) {
  Interruption interruption;
  const auto keep_going = [&](const TuneProgress& now) {
    return !interruption.has_come([&] {
      if (!on_progress.is_none()) on_progress(now.elapsed, now.trials, now.seconds, now.baseline_seconds);
    });
  };
  const Tuned tuned = without_gil([&] { return tune(kernel, {seconds, threads, seed, trials, keep_going}); });
  nb::dict fields;
  fields["interrupted"] = false;
  try {
    interruption.raise();
  } catch (const nb::python_error& raised) {
    if (!raised.matches(PyExc_KeyboardInterrupt)) throw;
    fields["interrupted"] = true;
  }
  fields["kernel"] = tuned.history.kernel();
  fields["steps"] = tuned.history.script();
  fields["seconds"] = tuned.seconds;
  fields["baseline_seconds"] = tuned.baseline_seconds;
  fields["trials"] = tuned.trials;
  fields["relaxed_seconds"] = tuned.relaxed_seconds;
  return fields;
}

}  // namespace

void bind_tuning(nb::module_& module) {
  module.def("tune", tuned_fields, "kernel"_a, "seconds"_a, "threads"_a, "seed"_a, "trials"_a.none(),
             "on_progress"_a.none());
}

}  // namespace nestsmith::python
