#pragma once
// RapidCheck generators of kernels and of steps, which shrink. A property may also take a Kernel or a History
// as its argument.

#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/fuzz/testing/difference.h>
#include <nestsmith/fuzz/testing/shrinks.h>
#include <nestsmith/ir/text/print.h>
#include <rapidcheck.h>

namespace nestsmith {
namespace detail {

template <class Value, class Shrinks>
rc::Seq<Value> as_sequence(Shrinks shrinks) {
  return rc::Seq<Value>([shrinks = std::move(shrinks)]() mutable -> rc::Maybe<Value> {
    std::optional<Value> value = shrinks.next();
    return value ? rc::Maybe<Value>(std::move(*value)) : rc::Nothing;
  });
}

inline rc::Shrinkable<History> shrinkable_history(const Kernel& kernel, uint64_t seed, int max_steps,
                                                  const std::shared_ptr<const StepList>& steps,
                                                  fuzz::HistoryShrinks::Start start) {
  return rc::shrinkable::shrinkRecur(randomize(kernel, seed, max_steps, *steps), [=](const History& history) {
    return as_sequence<History>(fuzz::HistoryShrinks(history, steps, start));
  });
}

}  // namespace detail

// Those of generate_kernel(), whatever RapidCheck's size.
inline rc::Gen<Kernel> any_kernel(Features features = Features::all()) {
  return [=](rc::Random random, int) {
    return rc::shrinkable::shrinkRecur(generate_kernel(random.next(), features), [](const Kernel& kernel) {
      return detail::as_sequence<Kernel>(fuzz::KernelShrinks(kernel));
    });
  };
}

// A kernel, and up to that many steps from the list, each of which applies. Both shrink.
inline rc::Gen<History> any_history(Features features = Features::all(), int max_steps = default_max_steps,
                                    const StepList& steps = StepList::builtin()) {
  return [=, list = std::make_shared<const StepList>(steps)](rc::Random random, int) {
    const Kernel kernel = generate_kernel(random.next(), features);
    return detail::shrinkable_history(kernel, random.next(), max_steps, list,
                                      fuzz::HistoryShrinks::Start::Shrinks);
  };
}

// The same on that kernel, which stays as it is.
inline rc::Gen<History> any_history_of(const Kernel& kernel, int max_steps = default_max_steps,
                                       const StepList& steps = StepList::builtin()) {
  return [=, list = std::make_shared<const StepList>(steps)](rc::Random random, int) {
    return detail::shrinkable_history(kernel, random.next(), max_steps, list,
                                      fuzz::HistoryShrinks::Start::Fixed);
  };
}

// Fails the property, and says how they differ. GoogleTest's own assertions would not make RapidCheck shrink.
inline void assert_equivalent(const Kernel& actual, const Kernel& expected,
                              const CheckOptions& options = {.other_sizes = asserted_other_sizes}) {
  if (const std::optional<std::string> difference = explain_difference(actual, expected, options)) {
    const std::string message = *difference + "\nin\n" + to_string(actual);
    RC_FAIL(message);
  }
}

// NOLINTBEGIN(readability-identifier-naming): RapidCheck's names
inline void showValue(const Kernel& kernel, std::ostream& out) { out << kernel; }
inline void showValue(const History& history, std::ostream& out) { out << history; }
// NOLINTEND(readability-identifier-naming)

}  // namespace nestsmith

template <>
struct rc::Arbitrary<nestsmith::Kernel> {
  static Gen<nestsmith::Kernel> arbitrary() { return nestsmith::any_kernel(); }
};

template <>
struct rc::Arbitrary<nestsmith::History> {
  static Gen<nestsmith::History> arbitrary() { return nestsmith::any_history(); }
};
