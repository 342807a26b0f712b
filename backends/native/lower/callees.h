#pragma once
// Which of a kernel's functions are inlined, and the numbers of those that are called.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/name_map.h>

namespace nestsmith::native {

class Callees {
 public:
  explicit Callees(const Kernel& kernel);

  [[nodiscard]] const Function& function(Name name) const { return *entries_.find(name)->function; }
  // If so, it reaches no recursion, and all that it calls can be inlined with it.
  bool can_inline(Name name);
  void note_inlined(Name name) { room_ -= entries_[name].inlined_size; }
  // For a copy of the body alone, without what it calls. False if there is none.
  bool take_room_for(const Function& function);

  // From 1, in the order in which they are first asked for.
  uint32_t number_of(Name name);
  [[nodiscard]] const std::vector<const Function*>& called() const { return called_; }

 private:
  struct Entry {
    const Function* function = nullptr;
    int64_t inlined_size = 0;  // 0 until it is known
    uint32_t number = 0;
  };

  int64_t inlined_size(Name name, int depth);

  NameMap<Entry> entries_;
  std::vector<const Function*> called_;
  int64_t room_;  // the nodes that inlining may still add
};

}  // namespace nestsmith::native
