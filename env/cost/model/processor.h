#pragma once
// The processor that the model stands for: an out-of-order x86-64 core with AVX2. Times are in cycles. The
// sizes are usual ones, and the other constants were fitted to measurements, as docs/cost.md describes.

#include <array>

namespace nestsmith::cost {

struct Processor {
  // Of each operation, on the busiest kind of unit that it needs.
  double issue = 0.14;
  double integer = 0.28;
  double multiply = 0.92;
  double load = 0.55;
  double vector_load = 0.54;
  double store = 1;
  double vector_store = 0.94;
  double float_add = 0.58;
  double float_multiply = 0.33;
  double shuffle = 0.43;
  double vector = 0.36;
  double transfer = 1;
  double branch = 0.5;
  double float_divide = 3.2;
  double integer_divide = 5.6;
  double gather = 9.5;
  double masked_load = 1.6;
  double masked_store = 13;
  double blocked_load = 0.64;  // one that a store cannot be forwarded to
  double library_call = 16;
  double vector_library_call = 20;
  // On the front end, beside the operations.
  double taken_branch = 0.2;
  double padding = 0.86;  // that aligns an innermost loop
  double call = 2;

  // Latencies.
  double add_latency = 2.6;
  double fma_latency = 4;
  double divide_latency = 8.7;
  double integer_divide_latency = 5.9;
  double transfer_latency = 3.1;
  double load_latency = 2.9;
  double call_latency = 3.5;
  double library_latency = 25;
  double forwarding = 9.7;         // from a store to a load of it
  double integer_forwarding = 6;   // likewise
  double renamed_forwarding = 2;   // likewise, if the two have the same address registers
  double spill_forwarding = 0.65;  // of a general register, through the frame
  double failed_forwarding = 9.6;  // to a load that needs more than one store
  // Operations in flight, which let chains overlap.
  double window = 110;
  double chain_window = 110;
  double reorder_window = 120;
  double call_window = 27;

  // Branch prediction.
  double misprediction = 14;
  double resolution = 0.23;         // the share of the condition's latency that adds to it
  double guessed_surprise = 0.6;    // what remains of one that is only guessed
  double learnt_surprises = 2100;   // this many in a run are half learnt by heart
  double learnt_trips = 230;        // likewise, of a loop's exit
  double pattern_surprise = 0.056;  // what remains of a surprise that follows from loop variables
  double loop_entry = 0.54;
  double run_overhead = 95;

  // Of each miss in the first, second and third level of cache.
  std::array<double, 3> streamed_miss = {2, 2.3, 10};
  std::array<double, 3> scattered_miss = {2.2, 7, 30};
  double written_miss = 0.7;     // a factor
  double exposed_misses = 0.25;  // the share of their time that other work cannot hide
};

constexpr double line_bytes = 64;
constexpr std::array<double, 3> cache_bytes = {32 << 10, 512 << 10, 16 << 20};
constexpr double cache_ways = 8;

}  // namespace nestsmith::cost
