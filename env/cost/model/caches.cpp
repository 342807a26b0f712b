#include <nestsmith/env/cost/model/caches.h>

#include <map>
#include <numeric>

namespace nestsmith::cost {
namespace {

// `count` copies of what lies inside, that many bytes apart.
struct Repetition {
  int64_t stride;
  double count;
  auto operator<=>(const Repetition&) const = default;
};

struct Footprint {
  double lines = 0;
  double run_bytes = 0;  // of each stretch without gaps
  int64_t pitch = 0;     // between the nearest stretches
};

Footprint footprint_of(double bytes, std::vector<Repetition> repetitions) {
  std::ranges::sort(repetitions);
  double span = bytes;
  Footprint result{1, bytes};
  for (const auto [stride, count] : repetitions) {
    if (stride == 0 || count <= 1) continue;
    const double wider = span + static_cast<double>(stride) * (count - 1);
    if (result.pitch == 0 && static_cast<double>(stride) <= span + line_bytes / 2) {
      result.run_bytes = wider;
      result.lines = std::max(1.0, wider / line_bytes);
    } else {
      if (result.pitch == 0) result.pitch = stride;
      result.lines *= std::min(count, static_cast<double>(stride) < span ? wider / span : count);
      result.lines = std::min(result.lines, wider / line_bytes + 1);
    }
    span = wider;
  }
  return result;
}

// The accesses of one loop to one buffer that move alike.
struct Stream {
  const Access* first;
  std::vector<int64_t> addresses;
  double runs = 0;
  bool writes = false;
  // By depth: in one run of the loop there. The last is in one iteration of the innermost.
  std::vector<Footprint> footprints;
};

class CacheModel {
 public:
  CacheModel(const native::MachineFunction& function, std::span<const BlockFlow> flow,
             const Processor& processor)
      : function_(function), flow_(flow), cpu_(processor) {}

  std::vector<double> run(std::span<const Access> accesses) && {
    std::map<std::tuple<uint32_t, uint32_t, std::vector<int64_t>>, Stream> streams;
    for (const Access& access : accesses) {
      if (flow_[access.block].runs == 0) continue;
      Stream& stream =
          streams.try_emplace({loop_of(access), access.buffer, access.strides}, &access).first->second;
      stream.addresses.push_back(access.address);
      stream.runs = std::max(stream.runs, flow_[access.block].runs);
      stream.writes |= access.writes;
    }
    for (auto& [key, stream] : streams) measure(stream);
    iteration_bytes_.resize(function_.loops.size());
    for (const auto& [key, lines] : lines_)
      iteration_bytes_[key.first] += line_bytes * std::min(lines, lines_in(key.second));
    std::vector<double> cycles(function_.loops.size());
    for (const auto& [key, stream] : streams) cycles[loop_of(*stream.first)] += cycles_of(stream);
    return cycles;
  }

 private:
  [[nodiscard]] uint32_t loop_of(const Access& access) const { return function_.blocks[access.block].loop; }
  [[nodiscard]] const BlockFlow& header_of(uint32_t loop) const {
    return flow_[function_.loops[loop].header];
  }
  [[nodiscard]] double lines_in(uint32_t buffer) const {
    return static_cast<double>(function_.buffer_bytes[buffer]) / line_bytes + 1;
  }

  // Neighbouring addresses make one wide access, and those further apart repeat it.
  static std::pair<double, Repetition> shape_of(Stream& stream) {
    std::vector<int64_t>& addresses = stream.addresses;
    std::ranges::sort(addresses);
    int64_t width = 0;
    Repetition apart{0, 1};
    int64_t start = addresses.front();
    for (size_t i = 1; i < addresses.size(); ++i) {
      if (addresses[i] - addresses[i - 1] > static_cast<int64_t>(line_bytes)) {
        const int64_t stride = addresses[i] - std::exchange(start, addresses[i]);
        apart = {apart.stride == 0 ? stride : std::min(apart.stride, stride), apart.count + 1};
      }
      width = std::max(width, addresses[i] - start);
    }
    return {static_cast<double>(width + (stream.first->lane_stride != 0 ? 4 : stream.first->bytes)), apart};
  }

  void measure(Stream& stream) {
    const Access& access = *stream.first;
    const auto [bytes, apart] = shape_of(stream);
    std::vector<Repetition> repetitions = {apart, {std::abs(access.lane_stride), 8}};
    stream.footprints.resize(access.strides.size() + 1);
    uint32_t loop = loop_of(access);
    for (size_t depth = access.strides.size(); depth > 0; --depth, loop = function_.loops[loop].parent) {
      Footprint& footprint = stream.footprints[depth] = footprint_of(bytes, repetitions);
      footprint.lines = std::min(footprint.lines, lines_in(access.buffer));
      // What runs in few iterations takes up little room.
      lines_[{loop, access.buffer}] +=
          footprint.lines * std::min(1.0, stream.runs / std::max(1.0, header_of(loop).runs));
      repetitions.push_back({std::abs(access.strides[depth - 1]), header_of(loop).trips});
    }
  }

  // Lines whose addresses differ by a large power of two crowd into few sets.
  static double crowded_bytes(const Footprint& footprint, double capacity) {
    const auto way = static_cast<int64_t>(capacity / cache_ways);
    const double period = footprint.pitch != 0 ? static_cast<double>(std::gcd(footprint.pitch, way)) : 0;
    return footprint.lines * line_bytes * std::max(1.0, period / std::max(footprint.run_bytes, line_bytes));
  }

  [[nodiscard]] double cycles_of(const Stream& stream) const {
    const Access& access = *stream.first;
    double cycles = 0;
    for (size_t level = 0; level < cache_bytes.size(); ++level) {
      uint32_t loop = loop_of(access);
      double misses = stream.runs * stream.footprints.back().lines;
      // How the lines are fetched: of the innermost loop that goes on to new ones.
      const Footprint* pattern = &stream.footprints.back();
      for (size_t depth = access.strides.size(); depth > 0; --depth, loop = function_.loops[loop].parent) {
        const Footprint& once = stream.footprints[depth];
        const Footprint& all = stream.footprints[depth - 1];
        const double bytes = std::max(iteration_bytes_[loop], crowded_bytes(once, cache_bytes[level]));
        const double fits = std::clamp(2 - 1.25 * bytes / cache_bytes[level], 0.0, 1.0);
        const double fresh = std::min(1.0, all.lines / (once.lines * header_of(loop).trips));
        misses *= 1 - fits * (1 - fresh);
        if (pattern->lines < 16 && depth > 1) pattern = &all;
      }
      const double scattered = std::min(1.0, line_bytes / pattern->run_bytes);
      cycles +=
          misses * (scattered * cpu_.scattered_miss[level] + (1 - scattered) * cpu_.streamed_miss[level]);
    }
    return cycles * (stream.writes ? cpu_.written_miss : 1);
  }

  const native::MachineFunction& function_;
  std::span<const BlockFlow> flow_;
  const Processor& cpu_;
  std::map<std::pair<uint32_t, uint32_t>, double> lines_;  // in one iteration, by loop and buffer
  std::vector<double> iteration_bytes_;                    // by loop
};

}  // namespace

std::vector<double> miss_cycles(const native::MachineFunction& function, std::span<const Access> accesses,
                                std::span<const BlockFlow> flow, const Processor& processor) {
  const int64_t bytes = std::reduce(function.buffer_bytes.begin(), function.buffer_bytes.end());
  if (static_cast<double>(bytes) <= 0.8 * cache_bytes[0]) return std::vector<double>(function.loops.size());
  return CacheModel(function, flow, processor).run(accesses);
}

}  // namespace nestsmith::cost
