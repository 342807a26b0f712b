#include <fmt/core.h>
#include <nestsmith/backends/native/compile.h>
#include <nestsmith/backends/native/mir/passes.h>
#include <nestsmith/backends/native/native.h>
#include <nestsmith/backends/native/regalloc/allocator.h>
#include <nestsmith/backends/native/runtime/executable.h>
#include <nestsmith/backends/native/x86/encode.h>
#include <nestsmith/backends/native/x86/target.h>
#include <nestsmith/backends/thread_pool.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/run/fault_text.h>

#include <bit>
#include <cstring>

namespace nestsmith {
namespace {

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
int64_t failed_subscript(const native::FaultSite& site, const native::FaultDetails& details) {
  const int lane = site.lane_bytes != 0 ? std::countr_zero(details.failed_lanes) : 0;
  const auto read = [&](auto value) -> int64_t {
    std::memcpy(&value, &details.checked_values[lane * sizeof value], sizeof value);
    return value;
  };
  return site.lane_bytes == 4 ? read(int32_t{}) : read(int64_t{});
}

}  // namespace

native::AllocatedProgram native::lower_and_allocate(const Kernel& kernel, const NativeOptions& options) {
  check_thread_count(options.threads);
  const Isa isa = options.isa ? *options.isa : default_isa();
  AllocatedProgram result{
      isa, lower(kernel, {isa, options.budget.has_value(), options.threads > 1, options.prices})};
  for (MachineFunction& function : result.program.functions)
    result.allocations.push_back(optimize_and_allocate(function, kernel, isa, options));
  return result;
}

struct NativeKernel::Compiled {
  Kernel kernel;  // what the sites point into
  Isa isa;
  int64_t budget;
  std::vector<native::FaultSite> sites;
  std::optional<native::Executable> code;
  size_t code_bytes = 0;
  native::WorkspaceShape workspace;
  native::TeamPlan team;
  bool runnable = false;
  double spill_score = 0;

  [[nodiscard]] native::EntryPoint entry_at(size_t offset, size_t copy = 0) const {
    return reinterpret_cast<native::EntryPoint>(code->data(copy) + offset);
  }

  [[nodiscard, gnu::always_inline]] std::optional<Fault> run(Pointers arguments, std::byte* bytes,
                                                             size_t copy) const {
    if (arguments.size() != kernel->arguments.size() || !runnable) [[unlikely]]
      refuse(arguments.size());
    const native::Workspace memory(workspace, bytes);
    native::WorkspaceHeader& header = memory.body();
    header.budget = budget;
    uint64_t* input = header.cells_at(team.inputs_offset);
    for (void* const argument : arguments) *input++ = reinterpret_cast<uintptr_t>(argument);

    const uint32_t outcome = team.loops.empty() ? entry_at(0, copy)(&header) : run_with_team(memory);
    if (outcome == 0) return std::nullopt;
    return fault_at(sites[outcome - 1], header.details);
  }

  // These three stay out of line, so that a short run does not pay for their registers.
  [[noreturn, gnu::noinline]] void refuse(size_t given) const {
    if (!runnable) throw Error(fmt::format("this processor does not support {}", name_of(isa)));
    throw Error(
        fmt::format("{} takes {} arguments, not {}", kernel->name.text(), kernel->arguments.size(), given));
  }

  [[nodiscard, gnu::noinline]] uint32_t run_with_team(native::Workspace memory) const {
    return native::Team(team, memory).serve(entry_at(0));
  }

  [[nodiscard, gnu::noinline]] Fault fault_at(const native::FaultSite& site,
                                              const native::FaultDetails& details) const {
    const native::FaultSite& in_kernel = site.stmt != nullptr ? site : sites[details.calling_site];
    const Moment at{*in_kernel.stmt};
    if (site.kind == Fault::Kind::Budget) return budget_fault(at, budget);
    if (site.kind == Fault::Kind::CallDepth) return call_depth_fault(at, in_kernel.name);
    return subscript_fault(at, {site.name, *site.indices, site.writes}, site.dimension,
                           failed_subscript(site, details), site.extent);
  }
};

NativeKernel::NativeKernel(const Kernel& kernel, const NativeOptions& options) {
  auto [isa, program, allocations] = native::lower_and_allocate(kernel, options);
  const auto compiled =
      std::make_shared<Compiled>(kernel, isa, std::max<int64_t>(options.budget.value_or(0), 0));
  for (size_t i = 0; i < allocations.size(); ++i)
    compiled->spill_score += native::spill_score(program.functions[i], allocations[i]);
  const native::Image image = encode(program.functions, allocations, isa);
  compiled->code.emplace(image.bytes, std::max<size_t>(options.copies, 1));
  compiled->code_bytes = image.code_bytes;
  compiled->runnable = is_supported(isa);
  const auto threads = static_cast<size_t>(options.threads);
  compiled->workspace = {
      // The call that passes the limit has a frame too.
      .stack_bytes = image.entry_frame_bytes + (limits::call_depth + 1) * image.call_frame_bytes,
      .body_bytes = static_cast<size_t>(program.body_bytes),
      .share_bytes = static_cast<size_t>(program.share_bytes),
      .shares = program.threaded_loops.empty() ? 0 : threads};
  const std::span shares = std::span(image.starts).last(program.threaded_loops.size());
  for (size_t i = 0; i < shares.size(); ++i) program.threaded_loops[i].entry = compiled->entry_at(shares[i]);
  compiled->team = {std::move(program.threaded_loops), program.inputs_offset, threads, options.pooled};
  compiled->sites = std::move(program.sites);
  compiled_ = compiled;
}

std::optional<Fault> NativeKernel::run(Pointers arguments) const {
  const native::ThreadMemory memory(compiled_->workspace.bytes());
  return compiled_->run(arguments, memory.data(), 0);
}

std::optional<Fault> NativeKernel::run_in(std::byte* workspace, Pointers arguments, size_t copy) const {
  return compiled_->run(arguments, workspace, copy);
}

size_t NativeKernel::stack_bytes() const { return compiled_->workspace.bytes_below_header(); }
size_t NativeKernel::temporary_bytes() const { return compiled_->workspace.bytes() - stack_bytes(); }

Isa NativeKernel::isa() const { return compiled_->isa; }
std::string NativeKernel::assembly() const {
  return native::disassemble({compiled_->code->data(), code_bytes()});
}
size_t NativeKernel::code_bytes() const { return compiled_->code_bytes; }
double NativeKernel::spill_score() const { return compiled_->spill_score; }

}  // namespace nestsmith
