#include <nestsmith/fuzz/testing/difference.h>
#include <nestsmith/ir/run/outputs.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/verify.h>

#include <ostream>

namespace nestsmith {
namespace {

constexpr size_t longest_asserted_input = 2000;

std::string explain_counterexample(const Kernel& expected, const CheckAtSizes& check,
                                   const Counterexample& example) {
  std::string text;
  for (const Size& size : check.sizes)
    text += fmt::format("{} {} = {}", text.empty() ? "at" : ",", size.name, size.value);
  if (!text.empty()) text += ": ";
  if (const auto* cell = std::get_if<fuzz::WrongCell>(&example.outcome)) {
    text += fmt::format("{} is {}, but should be {}", cell->name, to_string(cell->type, cell->got),
                        to_string(cell->type, cell->expected));
  } else {
    text += "it faults: " + std::get<Fault>(example.outcome).message;
  }
  const std::string inputs = arguments_json(expected, example.inputs);
  return inputs.size() > longest_asserted_input ? text : text + "\ninputs: " + inputs;
}

}  // namespace

std::optional<std::string> explain_difference(const Kernel& actual, const Kernel& expected,
                                              const CheckOptions& options) {
  try {
    verify(actual);
  } catch (const Error& error) {
    return fmt::format("it is invalid: {}", error.what());
  }
  if (actual == expected) return std::nullopt;
  try {
    verify(expected);
    const CheckReport report = check(expected, actual, options);
    const CheckAtSizes& decisive = report.decisive();
    if (!decisive.counterexample) return std::nullopt;
    return explain_counterexample(expected, decisive, *decisive.counterexample);
  } catch (const FaultyKernel& faulty) {
    return fmt::format("{} faults on every input: {}", faulty.position == 0 ? "the expected kernel" : "it",
                       faulty.what());
  } catch (const Error& error) {
    return error.what();
  }
}

std::ostream& operator<<(std::ostream& out, const History& history) {
  return out << history.start << "steps:\n" << history.script();
}

}  // namespace nestsmith
