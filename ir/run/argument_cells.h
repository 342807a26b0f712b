#pragma once
// A kernel's arguments in a value domain other than numbers.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/run/cell.h>
#include <nestsmith/ir/run/fault.h>

namespace nestsmith::bytecode {

template <class Value>
class ArgumentCells {
 public:
  // Each cell starts as make(argument, cell, type, number). With no inputs, the numbers are zero.
  template <class Make>
  ArgumentCells(const Kernel& kernel, Pointers inputs, const Make& make) : declared_(kernel->arguments) {
    for (size_t i = 0; i < declared_.size(); ++i) {
      std::vector<Value>& cells = cells_.emplace_back(cells_in(shape_of(kernel, declared_[i])));
      with_cell_type(declared_[i].type, [&](auto type) {
        for (int64_t cell = 0; cell < std::ssize(cells); ++cell) {
          cells[cell] = make(i, cell, type(), inputs.empty() ? Scalar() : load_cell<type()>(inputs[i], cell));
        }
      });
      pointers.push_back(cells.data());
    }
  }

  // digest(argument, value) of each cell.
  template <class Digest>
  [[nodiscard]] std::vector<std::vector<uint64_t>> summarize(const Digest& digest) const {
    std::vector<std::vector<uint64_t>> result(cells_.size());
    for (size_t i = 0; i < cells_.size(); ++i) {
      result[i].reserve(cells_[i].size());
      for (const Value& value : cells_[i]) result[i].push_back(digest(declared_[i], value));
    }
    return result;
  }

  std::vector<void*> pointers;

 private:
  std::span<const Buffer> declared_;
  std::vector<std::vector<Value>> cells_;
};

}  // namespace nestsmith::bytecode
