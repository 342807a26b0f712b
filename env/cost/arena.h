#pragma once
// The memory of the runs of one measurement. Time depends on where data lies: on its cache sets, and on which
// addresses share their low bits. So all of it lies in huge pages, at offsets that follow from the kernel
// alone.

#include <nestsmith/env/cost/code.h>
#include <nestsmith/ir/run/tensor.h>

namespace nestsmith::cost {

enum class Runs : uint8_t { Brief, Long };

// While one lives, this thread keeps its pages from one arena to the next, however large they are.
class KeptPages {
 public:
  KeptPages();
  KeptPages(const KeptPages&) = delete;
  KeptPages& operator=(const KeptPages&) = delete;
  ~KeptPages();
};

// Borrows the thread's pages, so a thread has one arena at a time.
class Arena {
 public:
  // A slot is the arguments of one run. Brief runs get several, which differ only in their `inout` arguments,
  // so that a sample can span many runs with no pause to restore those. The inputs must outlive the arena. If
  // they have the nonzero `identity` of the last arena's, the `in` arguments are still in place.
  Arena(const Kernel& kernel, const Arguments& inputs, uint64_t identity, WorkspaceNeed need,
        Runs runs = Runs::Long);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  [[nodiscard]] size_t slots() const { return slots_; }
  [[nodiscard]] Pointers pointers(size_t slot) const {
    return Pointers(pointers_).subspan(slot * arguments_, arguments_);
  }
  [[nodiscard]] std::byte* workspace() const { return workspace_; }

  [[nodiscard]] bool has_inouts() const { return !inouts_.empty(); }
  void restore_inouts() const;
  // So that no run finds there what an earlier one computed.
  void poison_temporaries() const;
  // Says that the runs were right, and so have left the `in` arguments alone.
  void keep_inputs() const;

 private:
  struct Copy {
    void* to;
    const Tensor* from;
  };

  uint64_t identity_;
  WorkspaceNeed need_;
  size_t arguments_;
  size_t slots_;
  std::vector<void*> pointers_;
  std::vector<Copy> inouts_;
  std::byte* memory_ = nullptr;
  std::byte* workspace_ = nullptr;
};

}  // namespace nestsmith::cost
