#include <nestsmith/backends/native/runtime/team.h>
#include <nestsmith/backends/thread_pool.h>

#include <algorithm>
#include <atomic>

namespace nestsmith::native {
namespace {

// More even out iterations of unequal cost, and threads of unequal speed. Fewer cost less to hand out.
constexpr size_t shares_per_thread = 4;

uint64_t divided_up(uint64_t amount, uint64_t divisor) { return (amount - 1) / divisor + 1; }

}  // namespace

Team::Team(const TeamPlan& plan, const Workspace& workspace)
    : plan_(plan), workspace_(workspace), results_(plan.threads * shares_per_thread), lots_(plan.threads) {}

uint32_t Team::serve(EntryPoint entry) {
  workspace_.body().team = this;
  workspace_.body().launch = [](WorkspaceHeader* body, uint32_t loop) noexcept {
    return body->team->run(body->team->plan_.loops[loop]);
  };
  return entry(&workspace_.body());
}

// The loop has an iteration at least. Its bounds are unsigned here, so that their difference cannot overflow.
uint32_t Team::run(const ThreadedLoop& loop) {
  const uint64_t* const bounds = workspace_.body().cells_at(loop.inputs_offset);
  const uint64_t lo = bounds[0];
  const uint64_t trips = bounds[1] - lo;
  const uint64_t length = divided_up(divided_up(trips, results_.size()), loop.grain) * loop.grain;
  const size_t shares = divided_up(trips, length);

  const size_t threads = plan_.threads;
  for (size_t thread = 0; thread < threads; ++thread) {
    Lot& lot = lots_[thread];
    lot.next.store((thread * shares + threads - 1) / threads, std::memory_order_relaxed);
    lot.end = ((thread + 1) * shares + threads - 1) / threads;
    lot.lots_emptied = 0;
  }
  // No later share matters.
  std::atomic<size_t> failed = shares;
  const auto take_share = [&](size_t thread) {
    for (size_t& emptied = lots_[thread].lots_emptied; emptied < threads; ++emptied) {
      Lot& lot = lots_[(thread + emptied) % threads];
      const size_t share = lot.next.fetch_add(1, std::memory_order_relaxed);
      if (share >= lot.end || share > failed.load(std::memory_order_relaxed)) continue;
      const uint64_t first = share * length;
      results_[share] = run_share(loop, thread, lo + first, lo + first + std::min(length, trips - first));
      if (results_[share].outcome != 0) {
        failed.store(share, std::memory_order_relaxed);
        emptied = threads;  // its workspace must keep the fault's details
      }
      return true;
    }
    return false;
  };
  if (plan_.pooled && shares > 1) {
    run_on_pool(threads, [&](size_t thread) {
      while (take_share(thread)) {
      }
    });
  } else {
    for (bool goes_on = true; goes_on;) {
      goes_on = false;
      for (size_t thread = 0; thread < threads; ++thread) goes_on |= take_share(thread);
    }
  }
  return conclude(loop, std::span(results_).first(shares));
}

// Each share may spend all that is left of the budget; conclude() adds them up.
Team::Result Team::run_share(const ThreadedLoop& loop, size_t thread, uint64_t first, uint64_t end) {
  WorkspaceHeader& body = workspace_.body();
  WorkspaceHeader& own = workspace_.share(thread);
  uint64_t* const inputs = own.cells_at(plan_.inputs_offset);
  std::copy_n(body.cells_at(loop.inputs_offset), loop.inputs, inputs);
  inputs[0] = first;
  inputs[1] = end;
  own.budget = body.budget;
  const uint32_t outcome = loop.entry(&own);
  return {outcome, static_cast<uint32_t>(thread), body.budget - own.budget};
}

uint32_t Team::conclude(const ThreadedLoop& loop, std::span<const Result> results) {
  WorkspaceHeader& body = workspace_.body();
  for (const auto [outcome, thread, spent] : results) {
    if (spent > body.budget) return loop.budget_site + 1;
    body.budget -= spent;
    if (outcome == 0) continue;
    body.details = workspace_.share(thread).details;
    return outcome;
  }
  return 0;
}

}  // namespace nestsmith::native
