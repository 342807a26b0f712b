#pragma once
// The interpreter's buffers, and what it remembers about each cell: was it written, and when was it last
// used?

#include <nestsmith/ir/run/bytecode.h>
#include <nestsmith/ir/run/fault.h>

#include <cstdlib>

namespace nestsmith::bytecode {

// A cell is written if it has its buffer's current mark, so that a `tmp` is made fresh by taking the next
// one.
enum class Mark : uint8_t {
  Unspecified = 0,
  Callers = 1,  // unwritten, but with the value that the caller left in an `out`
  FirstWritten = 2,
  LastWritten = 255,
};

struct Use {
  uint64_t time : 56;
  uint64_t lane : 8;
};

struct Uses {
  Use write, read;
};

struct Storage {
  void* cells = nullptr;
  Mark* marks = nullptr;  // null for an `in`
  Mark written = Mark::FirstWritten;
  int64_t lane_stride = 0;
  int64_t count = 0;  // the cells of all lanes
  Uses* uses = nullptr;
  uint64_t born = 0;  // earlier uses were of another instance of this `tmp`

  void make_fresh(uint64_t now);
  [[nodiscard]] bool unspecified(int64_t cell) const {
    return marks[cell] != written && marks[cell] != Mark::Callers;
  }
};

class Memory {
 public:
  // `cell_bytes` is the room that a cell of a `tmp` takes. Throws Error if there is too little memory.
  Memory(const Program& program, Pointers arguments, int (*cell_bytes)(Type));

  [[nodiscard]] Storage* buffers() { return buffers_.data(); }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }  // NOLINT(*-no-malloc,*-owning-memory)
  };

  std::vector<Storage> buffers_;
  std::unique_ptr<void, Free> block_;
};

// Finds dependences that are carried by a `parallel` or `independent` loop. A clock ticks at each iteration
// of one, so an earlier use conflicts if it lies between the start of a running loop and that of its
// iteration.
class RaceDetector {
 public:
  struct Race {
    uint32_t loop;
    bool with_write;
  };

  void begin_loop(uint32_t loop, bool in_lanes) { running_.push_back({loop, in_lanes, tick(), now_}); }
  void next_iteration() { running_.back().iteration_start = tick(); }
  void end_loop() { running_.pop_back(); }
  uint64_t tick() { return ++now_; }

  [[nodiscard]] std::optional<Race> record(const Storage& buffer, int64_t cell, int lane, bool writes) const;

 private:
  struct Running {
    uint32_t loop;
    bool in_lanes;  // each lane runs a loop of its own
    uint64_t start, iteration_start;
  };

  [[nodiscard]] const Running* carrier(const Storage& buffer, Use earlier, int lane) const;

  std::vector<Running> running_;
  uint64_t now_ = 0;
};

}  // namespace nestsmith::bytecode
