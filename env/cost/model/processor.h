#pragma once
// The processor that the model stands for: an out-of-order x86-64 core with AVX2. Times are in cycles. The
// sizes are usual ones, and the other constants were fitted to measurements, as docs/cost.md describes.

#include <array>

namespace nestsmith::cost {

struct Processor {
  // Of each operation, on the busiest kind of unit that it needs.
  double issue = 0.11;
  double integer = 0.34;
  double multiply = 0.91;
  double load = 0.56;
  double vector_load = 0.51;
  double store = 1.6;
  double vector_store = 1.2;
  double float_add = 0.31;
  double float_multiply = 0.25;
  double shuffle = 0.48;
  double vector = 0.2;
  double transfer = 0.8;
  double branch = 0.73;
  double float_divide = 2.5;
  double integer_divide = 6.3;
  double gather = 13;
  double masked_load = 2;
  double masked_store = 14;
  double blocked_load = 0.35;  // one that a store cannot be forwarded to
  double library_call = 15;
  double vector_library_call = 17;
  // On the front end, beside the operations.
  double taken_branch = 0.11;
  double padding = 1.8;  // that aligns an innermost loop
  double call = 1.3;

  // Latencies, less what the overlap of iterations hides of them as a rule.
  double add_latency = 2.7;
  double fma_latency = 5.2;
  double divide_latency = 5.6;
  double integer_divide_latency = 3.8;
  double transfer_latency = 2.6;
  double load_latency = 1.5;
  double call_latency = 3.4;
  double library_latency = 12;
  double forwarding = 9;            // from a store to a load of it
  double integer_forwarding = 5.3;  // likewise
  double renamed_forwarding = 1.7;  // likewise, if the two have the same address registers
  double spill_forwarding = 0.53;   // of a general register, through the frame
  double failed_forwarding = 14;    // to a load that needs more than one store
  double masked_forwarding = 10;    // from a masked store
                                    // Operations in flight, which let chains overlap.
  double window = 110;
  double chain_window = 110;
  double reorder_window = 200;
  double call_window = 35;

  // Branch prediction.
  double misprediction = 13;
  double resolution = 0.17;           // the share of the condition's latency that adds to it
  double guessed_surprise = 0.91;     // what remains of one that is only guessed
  double recursive_surprise = 0.14;   // likewise in a function, whose calls mostly go alike
  double irregular_surprise = 0.052;  // likewise at the end of a loop whose trips follow loop variables
  double learnt_surprises = 4400;     // this many in a run are half learnt by heart
  double learnt_trips = 330;          // likewise, of a loop's exit
  double pattern_surprise = 0.016;    // what remains of a surprise that follows from loop variables
  double loop_entry = 0.3;
  double run_overhead = 96;

  // What a miss adds in the first, second and third level of cache.
  std::array<double, 3> streamed_miss = {1.8, 1.3, 10};
  std::array<double, 3> scattered_miss = {2.3, 4.5, 30};
  double written_miss = 0.77;    // a factor
  double exposed_misses = 0.41;  // the share of their time that other work cannot hide
};

constexpr double line_bytes = 64;
constexpr std::array<double, 3> cache_bytes = {32 << 10, 512 << 10, 16 << 20};
constexpr double cache_ways = 8;

}  // namespace nestsmith::cost
