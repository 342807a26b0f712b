#include <fmt/core.h>
#include <nestsmith/backends/native/lower/program.h>
#include <nestsmith/backends/native/mir/passes.h>
#include <nestsmith/backends/native/native.h>
#include <nestsmith/backends/native/regalloc/allocator.h>
#include <nestsmith/backends/native/runtime/executable.h>
#include <nestsmith/backends/native/x86/encode.h>
#include <nestsmith/backends/native/x86/target.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/run/fault_text.h>

#include <bit>
#include <cstring>

namespace nestsmith {
namespace {

Isa chosen_isa(const NativeOptions& options) {
  if (!options.isa) return default_isa();
  if (std::ranges::count(supported_isas(), *options.isa) == 0) {
    throw Error(fmt::format("this processor does not support {}", name_of(*options.isa)));
  }
  return *options.isa;
}

native::Allocation optimize_and_allocate(native::MachineFunction& function, const Kernel& kernel, Isa isa,
                                         const NativeOptions& options) {
  const native::RegisterFile& file = native::register_file(isa);
  if (kernel->runs(Stage::TmpPromotion)) promote_cells(function);
  coalesce_copies(function);
  fold_loads(function);
  if (kernel->runs(Stage::InstructionScheduling)) schedule(function, file);
  HeuristicAdvisor heuristic;
  native::Allocation allocation = allocate(function, file, kernel->runs(Stage::RegisterAllocation),
                                           options.advisor != nullptr ? *options.advisor : heuristic);
  if (options.check_allocation) check_allocation(function, file, allocation);
  return allocation;
}

// Of the first lane that failed.
int64_t failed_subscript(const native::FaultSite& site, const native::WorkspaceHeader& header) {
  const int lane = site.lane_bytes != 0 ? std::countr_zero(header.failed_lanes) : 0;
  const auto read = [&](auto value) -> int64_t {
    std::memcpy(&value, &header.checked_values[lane * sizeof value], sizeof value);
    return value;
  };
  return site.lane_bytes == 4 ? read(int32_t{}) : read(int64_t{});
}

}  // namespace

struct NativeKernel::Compiled {
  Kernel kernel;  // what the sites point into
  Isa isa;
  int64_t budget;
  std::vector<native::FaultSite> sites;
  std::optional<native::Executable> code;
  size_t code_bytes = 0;
  size_t stack_bytes = 0;
  size_t workspace_bytes = 0;
  double spill_score = 0;

  [[nodiscard]] Fault fault_at(const native::FaultSite& site, const native::WorkspaceHeader& header) const {
    const native::FaultSite& in_kernel = site.stmt != nullptr ? site : sites[header.calling_site];
    const Moment at{*in_kernel.stmt};
    if (site.kind == Fault::Kind::Budget) return budget_fault(at, budget);
    if (site.kind == Fault::Kind::CallDepth) return call_depth_fault(at, in_kernel.name);
    return subscript_fault(at, {site.name, *site.indices, site.writes}, site.dimension,
                           failed_subscript(site, header), site.extent);
  }
};

NativeKernel::NativeKernel(const Kernel& kernel, const NativeOptions& options) {
  const Isa isa = chosen_isa(options);
  native::Program program = native::lower(kernel, isa, options.budget.has_value());
  const auto compiled =
      std::make_shared<Compiled>(kernel, isa, std::max<int64_t>(options.budget.value_or(0), 0));
  std::vector<native::Allocation> allocations;
  for (native::MachineFunction& function : program.functions) {
    allocations.push_back(optimize_and_allocate(function, kernel, isa, options));
    compiled->spill_score += native::spill_score(function, allocations.back());
  }
  const native::Image image = encode(program.functions, allocations, isa);
  compiled->code.emplace(image.bytes);
  compiled->code_bytes = image.code_bytes;
  // The call that passes the limit has a frame too.
  compiled->stack_bytes = image.entry_frame_bytes + (limits::call_depth + 1) * image.call_frame_bytes;
  compiled->workspace_bytes = program.workspace_bytes;
  compiled->sites = std::move(program.sites);
  compiled_ = compiled;
}

std::optional<Fault> NativeKernel::run(Pointers arguments) const {
  const Compiled& compiled = *compiled_;
  if (const size_t wanted = compiled.kernel->arguments.size(); arguments.size() != wanted) {
    throw Error(
        fmt::format("{} takes {} arguments, not {}", compiled.kernel->name.text(), wanted, arguments.size()));
  }
  const native::Workspace workspace(compiled.stack_bytes, compiled.workspace_bytes);
  native::WorkspaceHeader& header = workspace.header();
  header.budget = compiled.budget;
  std::ranges::copy(arguments, reinterpret_cast<void**>(&header + 1));
  const uint32_t outcome = reinterpret_cast<native::EntryPoint>(compiled.code->data())(&header);
  if (outcome == 0) return std::nullopt;
  return compiled.fault_at(compiled.sites[outcome - 1], header);
}

Isa NativeKernel::isa() const { return compiled_->isa; }
std::string NativeKernel::assembly() const {
  return native::disassemble({compiled_->code->data(), code_bytes()});
}
size_t NativeKernel::code_bytes() const { return compiled_->code_bytes; }
double NativeKernel::spill_score() const { return compiled_->spill_score; }

}  // namespace nestsmith
