#pragma once
// Compares native code with the interpreter, on arguments that end where the process's memory does.

#include <fmt/core.h>
#include <nestsmith/backends/native/native.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/run/tensor.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <deque>

namespace nestsmith {

// A copy of a tensor whose first or last byte is next to a page that cannot be touched.
class FencedCopy {
 public:
  FencedCopy(const Tensor& tensor, bool fence_after) : bytes_(tensor.bytes()) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t usable = (bytes_ / page + 1) * page;
    mapped_ = usable + 2 * page;
    pages_ = static_cast<char*>(mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages_ + page, usable, PROT_READ | PROT_WRITE);
    data_ = pages_ + page + (fence_after ? usable - bytes_ : 0);
    std::copy_n(static_cast<const char*>(tensor.data()), bytes_, data_);
  }
  FencedCopy(const FencedCopy&) = delete;
  FencedCopy& operator=(const FencedCopy&) = delete;
  ~FencedCopy() { munmap(pages_, mapped_); }

  [[nodiscard]] void* data() const { return data_; }

 private:
  size_t bytes_;
  size_t mapped_;
  char* pages_;
  char* data_;
};

// How one run of native code departs from the interpreter's; empty if it does not.
inline std::string departure(const NativeKernel& native, const Arguments& inputs, const Arguments& expected,
                             const std::optional<Fault>& expected_fault, bool fence_after) {
  std::deque<FencedCopy> copies;
  std::vector<void*> pointers;
  for (const Tensor& input : inputs) pointers.push_back(copies.emplace_back(input, fence_after).data());
  const std::optional<Fault> fault = native.run(pointers);
  if (fault || expected_fault) {
    if (fault && expected_fault && fault->kind == expected_fault->kind) return {};
    return fmt::format("the interpreter's fault: {}\nthe native fault: {}",
                       expected_fault ? expected_fault->message : "none", fault ? fault->message : "none");
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    const Tensor& wanted = expected[i];
    const std::optional<int64_t> cell =
        first_difference(wanted.type(), wanted.data(), pointers[i], wanted.cells());
    if (!cell) continue;
    Tensor actual(wanted.type(), wanted.shape());
    void* const cells = actual.data();
    std::memcpy(cells, pointers[i], actual.bytes());
    const Type type = loaded(wanted.type());
    return fmt::format("cell {} of argument {} is {}, not {}", *cell, i, to_string(type, actual.get(*cell)),
                       to_string(type, wanted.get(*cell)));
  }
  return {};
}

// Empty if native code agrees with the interpreter: on every instruction set that runs here, with `parallel`
// loops in order and in shares. The allocation is checked for the other instruction sets too.
inline std::string native_mismatch(const Kernel& kernel, const Arguments& inputs,
                                   EvictionAdvisor* advisor = nullptr) {
  Arguments expected = inputs;
  const std::optional<Fault> expected_fault = interpret(kernel, pointers_to(expected));
  bool has_parallel = false;
  for_each_stmt(kernel->body, [&](const Stmt& stmt) {
    has_parallel |= stmt.as<Loop>() != nullptr && stmt.as<Loop>()->marks.parallel;
  });
  for (const Isa isa : all_isas) {
    for (int threads = 1; threads <= (has_parallel ? 2 : 1); ++threads) {
      const NativeKernel native(
          kernel,
          {.isa = isa, .check_allocation = true, .advisor = advisor, .threads = threads, .pooled = false});
      if (!is_supported(isa)) continue;
      for (const bool fence_after : {true, false}) {
        const std::string problem = departure(native, inputs, expected, expected_fault, fence_after);
        if (!problem.empty())
          return fmt::format("on {} with {} threads, {}\n{}", name_of(isa), threads, problem,
                             to_string(kernel));
      }
    }
  }
  return {};
}

inline std::string native_mismatch(const Kernel& kernel, EvictionAdvisor* advisor = nullptr) {
  return native_mismatch(kernel, seeded_arguments(kernel, 1), advisor);
}

inline Kernel without_stages(const Kernel& kernel, unsigned stages) {
  KernelData data = *kernel;
  data.without = stages;
  return Kernel(std::move(data));
}

}  // namespace nestsmith
