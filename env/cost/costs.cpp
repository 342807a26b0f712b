#include <nestsmith/backends/native/compile.h>
#include <nestsmith/backends/native/x86/encode.h>
#include <nestsmith/env/cost/costs.h>
#include <nestsmith/env/measure.h>
#include <nestsmith/fuzz/reference.h>
#include <nestsmith/fuzz/subject.h>

#include <mutex>

namespace nestsmith {
namespace {

constexpr int64_t most_iterations = int64_t{1} << 30;
constexpr int64_t most_cells = int64_t{1} << 26;
constexpr size_t most_cached = 1 << 14;

[[noreturn]] void throw_fault(const Fault& fault) {
  throw CostError(fault.kind == Fault::Kind::Budget ? CostError::Kind::TooSlow : CostError::Kind::Fault,
                  fault.message, fault.where);
}

void check_memory(const Kernel& kernel) {
  if (!fuzz::has_at_most(most_cells, kernel))
    throw CostError(CostError::Kind::TooLarge, "the kernel needs too much memory");
}

}  // namespace

int64_t ir_instruction_count(const Kernel& kernel) {
  int64_t count = size_of(kernel->body);
  for (const Function& function : kernel->functions) count += function.body->size;
  return count;
}

int64_t object_text_size(const Kernel& kernel) {
  const auto [isa, program, allocations] = native::lower_and_allocate(kernel, {.isa = Isa::Avx2});
  return static_cast<int64_t>(native::encode(program.functions, allocations, isa).code_bytes);
}

double modelled_cost(const Kernel& kernel) {
  const auto [isa, program, allocations] = native::lower_and_allocate(kernel, {.isa = Isa::Avx2});
  double cycles = 1;
  for (size_t i = 0; i < allocations.size(); ++i) {
    for (const native::AllocatedInst& step : allocations[i].code)
      cycles += program.functions[i].blocks[step.block].frequency / 4;
  }
  return cycles;
}

struct Costs::Shared {
  Kernel start;
  std::mutex mutex;
  std::optional<fuzz::Reference> made;
  std::unordered_map<uint64_t, double> cache;

  const fuzz::Reference& reference() {
    const std::scoped_lock lock(mutex);
    if (made) return *made;
    check_memory(start);
    auto result = fuzz::Reference::make(start, fuzz::InputRecipe{}, fuzz::Engine::Interpreter,
                                        fuzz::interpreter_budget);
    if (!result && result.error().kind == Fault::Kind::Budget)
      result = fuzz::Reference::make(start, fuzz::InputRecipe{}, fuzz::Engine::Native, most_iterations);
    if (!result) throw_fault(result.error());
    return made.emplace(std::move(*result));
  }
};

Costs::Costs(Kernel start) : shared_(std::make_unique<Shared>(std::move(start))) {}
Costs::~Costs() = default;

double Costs::of(Cost cost, const Kernel& state, bool cached) {
  if (cost == Cost::IrInstructionCount) return static_cast<double>(ir_instruction_count(state));
  const uint64_t key = state.hash() + static_cast<uint64_t>(cost);
  if (cached) {
    const std::scoped_lock lock(shared_->mutex);
    if (const auto found = shared_->cache.find(key); found != shared_->cache.end()) return found->second;
  }
  const double value = cost == Cost::Runtime    ? runtime_samples(state, 1).front()
                       : cost == Cost::Modelled ? modelled_cost(state)
                                                : static_cast<double>(object_text_size(state));
  if (!cached) return value;
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->cache.size() >= most_cached) shared_->cache.clear();
  return shared_->cache.emplace(key, value).first->second;
}

std::vector<double> Costs::runtime_samples(const Kernel& state, int count) {
  check(state);
  Arguments arguments = seeded_arguments(shared_->start, 0);
  const MeasureOptions briefly{
      .least_time = Seconds(0), .most_time = Seconds(0.1), .batch_time = Seconds(10e-6)};
  std::vector<double> samples;
  for (int i = 0; i < count; ++i) samples.push_back(measure(state, arguments, {}, briefly).run.seconds);
  return samples;
}

double Costs::build_seconds(const Kernel& state) {
  return time_calls([&] { NativeKernel{state}; }, {}, {.samples = 3, .least_time = Seconds(0)}).seconds;
}

void Costs::check(const Kernel& state) {
  const fuzz::Reference& reference = shared_->reference();
  check_memory(state);
  const fuzz::Run run = reference.run_native(state, {.budget = most_iterations});
  if (run.fault) throw_fault(*run.fault);
  if (const auto difference = reference.compare(run, reference.expected()).difference)
    throw CostError(CostError::Kind::WrongOutput, difference->text);
}

}  // namespace nestsmith
