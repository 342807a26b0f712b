#pragma once
// The processor that the model stands for: an out-of-order x86-64 core with AVX2. Times are in cycles. The
// sizes are usual ones, and the other constants were fitted to measurements, as docs/cost.md describes.

#include <array>

namespace nestsmith::cost {

struct Processor {
  // Of each operation, on the busiest kind of unit that it needs.
  double issue = 0.18;
  double integer = 0.27;
  double multiply = 1;
  double load = 0.73;
  double vector_load = 0.5;
  double store = 1.1;
  double vector_store = 1;
  double float_add = 0.38;
  double float_multiply = 0.38;
  double shuffle = 0.5;
  double vector = 0.38;
  double transfer = 1;
  double branch = 0.5;
  double float_divide = 3.5;
  double integer_divide = 6;
  double gather = 9;
  double masked_load = 1.4;
  double masked_store = 13;
  double blocked_load = 1.6;  // one that a store cannot be forwarded to
  double library_call = 27;
  double vector_library_call = 32;
  // On the front end, beside the operations.
  double taken_branch = 0.3;
  double call = 2;

  // Latencies.
  double add_latency = 2.3;
  double fma_latency = 4;
  double divide_latency = 11;
  double integer_divide_latency = 6.5;
  double transfer_latency = 4;
  double load_latency = 5;
  double library_latency = 80;
  double forwarding = 8;            // from a store to a load of it
  double integer_forwarding = 4.1;  // likewise
  double spill_forwarding = 1;      // of a general register, through the frame
  double failed_forwarding = 16;    // to a load that needs more than one store
  // Operations in flight, which let chains overlap.
  double window = 100;
  double chain_window = 85;
  double call_window = 20;

  // Branch prediction.
  double misprediction = 15;
  double resolution = 0.5;          // the share of the condition's latency that adds to it
  double learnt_surprises = 2100;   // this many in a run are half learnt by heart
  double learnt_trips = 230;        // likewise, of a loop's exit
  double pattern_surprise = 0.071;  // what remains of a surprise that follows from loop variables
  double loop_entry = 0.54;
  double run_overhead = 71;

  // Of each miss in the first, second and third level of cache.
  std::array<double, 3> streamed_miss = {2, 2.3, 10};
  std::array<double, 3> scattered_miss = {1.9, 10, 30};
  double written_miss = 0.7;     // a factor
  double exposed_misses = 0.25;  // the share of their time that other work cannot hide
};

constexpr double line_bytes = 64;
constexpr std::array<double, 3> cache_bytes = {32 << 10, 512 << 10, 16 << 20};
constexpr double cache_ways = 8;

}  // namespace nestsmith::cost
