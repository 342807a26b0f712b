#include <nestsmith/ir/run/argument_cells.h>
#include <nestsmith/ir/run/fingerprint_domain.h>
#include <nestsmith/ir/run/machine.h>

namespace nestsmith {
namespace {

// With no decisions, there are no inputs either.
std::optional<Fingerprints> run_on_fingerprints(const Kernel& kernel, Pointers inputs, Decisions* decisions,
                                                const FingerprintOptions& options) {
  const FingerprintDomain domain(options, decisions);
  const bytecode::Program program = bytecode::translate(kernel, bytecode::Branches::Masked);
  bytecode::ArgumentCells<FingerprintDomain::Value> arguments(
      kernel, inputs, std::bind_front(&FingerprintDomain::input, &domain));
  try {
    bytecode::Machine<FingerprintDomain> machine(
        program, arguments.pointers, {.budget = options.budget, .require_specified_outputs = true}, domain);
    if (machine.run()) return std::nullopt;
  } catch (const FingerprintDomain::NeedsInputs&) {
    return std::nullopt;
  }
  return arguments.summarize(
      [&](const Buffer& argument, const auto& cell) { return domain.print_of(argument.type, cell); });
}

}  // namespace

std::optional<Fingerprints> fingerprints(const Kernel& kernel, const FingerprintOptions& options) {
  return run_on_fingerprints(kernel, {}, nullptr, options);
}

std::optional<Fingerprints> fingerprints_along(const Kernel& kernel, Pointers inputs, Decisions& decisions,
                                               const FingerprintOptions& options) {
  return run_on_fingerprints(kernel, inputs, &decisions, options);
}

}  // namespace nestsmith
