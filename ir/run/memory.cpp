#include <fmt/core.h>
#include <nestsmith/ir/run/memory.h>

#include <algorithm>

namespace nestsmith::bytecode {

void Storage::make_fresh(uint64_t now) {
  born = now;
  if (written == Mark::LastWritten) {
    std::fill_n(marks, count, Mark::Unspecified);
    written = Mark::FirstWritten;
  } else {
    written = static_cast<Mark>(static_cast<uint8_t>(written) + 1);
  }
}

Memory::Memory(const Program& program, Pointers arguments, int (*cell_bytes)(Type))
    : buffers_(program.buffers.size()) {
  // Lays every part out from `base`, and gives the bytes that they take.
  const auto lay_out = [&](std::byte* base) {
    size_t used = 0;
    const auto take = [&](int64_t count, size_t bytes_each) -> void* {
      const size_t start = used;
      used += (static_cast<size_t>(count) * bytes_each + 15) / 16 * 16;
      return base != nullptr ? base + start : nullptr;
    };
    for (size_t i = 0; i < buffers_.size(); ++i) {
      const Layout& layout = program.buffers[i];
      Storage& buffer = buffers_[i];
      const Role role = layout.declared->role;
      buffer.count = layout.cells * std::max(layout.lanes, 1);
      buffer.lane_stride = layout.lanes != 0 ? layout.cells : 0;
      buffer.cells = role == Role::Tmp ? take(buffer.count, cell_bytes(layout.declared->type)) : arguments[i];
      if (role != Role::In) buffer.marks = static_cast<Mark*>(take(buffer.count, sizeof(Mark)));
      if (layout.watched) buffer.uses = static_cast<Uses*>(take(buffer.count, sizeof(Uses)));
    }
    return used;
  };

  // With calloc, the pages of a large `tmp` cost nothing until they are used.
  const size_t bytes = lay_out(nullptr);
  block_.reset(std::calloc(bytes + 1, 1));  // NOLINT(*-no-malloc,*-owning-memory)
  if (!block_) throw Error(fmt::format("out of memory: interpreting this kernel takes {} bytes", bytes));
  lay_out(static_cast<std::byte*>(block_.get()));

  for (size_t i = 0; i < arguments.size(); ++i) {
    const Role role = program.buffers[i].declared->role;
    if (role == Role::In) continue;
    std::fill_n(buffers_[i].marks, buffers_[i].count, role == Role::Out ? Mark::Callers : Mark::FirstWritten);
  }
}

const RaceDetector::Running* RaceDetector::carrier(const Storage& buffer, Use earlier, int lane) const {
  if (earlier.time < buffer.born) return nullptr;
  for (const Running& loop : running_) {
    if (earlier.time < loop.start) break;
    if (earlier.time >= loop.iteration_start) continue;
    return !loop.in_lanes || static_cast<int>(earlier.lane) == lane ? &loop : nullptr;
  }
  return nullptr;
}

std::optional<RaceDetector::Race> RaceDetector::record(const Storage& buffer, int64_t cell, int lane,
                                                       bool writes) const {
  Uses& uses = buffer.uses[cell];
  if (const Running* loop = carrier(buffer, uses.write, lane)) return Race{loop->loop, true};
  const Running* read_earlier = carrier(buffer, uses.read, lane);
  if (writes && read_earlier != nullptr) return Race{read_earlier->loop, false};
  // One read is enough to remember: whatever conflicts with this one also does with one from an earlier
  // iteration.
  if (read_earlier == nullptr) (writes ? uses.write : uses.read) = {now_, static_cast<uint64_t>(lane)};
  return std::nullopt;
}

}  // namespace nestsmith::bytecode
