#pragma once
// A flat hash map from names, for the passes that run after every step and cannot afford a node per entry.

#include <nestsmith/ir/name.h>

#include <utility>
#include <vector>

namespace nestsmith {

template <class Value>
class NameMap {
 public:
  [[nodiscard]] const Value* find(Name name) const {
    if (slots_.empty()) return nullptr;
    const Slot& slot = slots_[index_of(name)];
    return slot.name.empty() ? nullptr : &slot.value;
  }

  // Adds a default value if there is none. The reference holds until the next addition.
  Value& operator[](Name name) {
    if (2 * count_ >= slots_.size()) grow();
    Slot& slot = slots_[index_of(name)];
    count_ += static_cast<size_t>(slot.name.empty());
    slot.name = name;
    return slot.value;
  }

 private:
  struct Slot {
    Name name;
    Value value{};
  };

  [[nodiscard]] size_t index_of(Name name) const {
    const size_t mask = slots_.size() - 1;
    size_t index = name.hash() & mask;
    while (!slots_[index].name.empty() && slots_[index].name != name) index = (index + 1) & mask;
    return index;
  }

  void grow() {
    for (Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.empty() ? 64 : 4 * slots_.size()))) {
      if (!slot.name.empty()) slots_[index_of(slot.name)] = std::move(slot);
    }
  }

  std::vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace nestsmith
