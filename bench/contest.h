#pragma once
// Fair comparisons on a noisy machine: the entrants take turns, and each is judged by its best turn.

#include <benchmark/benchmark.h>
#include <nestsmith/ir/run/tensor.h>

#include <functional>

namespace nestsmith {

struct Entrant {
  std::function<void()> run;
  std::function<void()> prepare;  // if there is one, it comes before each turn and is not timed
};

// One turn each for every iteration of the benchmark. Gives the seconds of one run, by entrant.
std::vector<double> best_seconds(benchmark::State& state, const std::vector<Entrant>& entrants,
                                 int runs_per_turn = 1);

bool same_cells(const Arguments& a, const Arguments& b);

}  // namespace nestsmith
