#pragma once

#include <cstdint>
#include <list>
#include <unordered_map>

namespace nestsmith::cost {

// Forgets the entries that were used least recently, once their weights add up to more than the capacity. The
// newest always stays. Not thread-safe.
template <class Value>
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  // Valid until the next addition.
  const Value* find(uint64_t key) {
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->value;
  }

  // Gives the value that the key had, if it had one.
  const Value& add(uint64_t key, Value value, size_t weight = 1) {
    if (const Value* earlier = find(key)) return *earlier;
    weight_ += weight;
    for (; weight_ > capacity_ && !entries_.empty(); entries_.pop_back()) {
      weight_ -= entries_.back().weight;
      places_.erase(entries_.back().key);
    }
    entries_.push_front({key, weight, std::move(value)});
    places_.emplace(key, entries_.begin());
    return entries_.front().value;
  }

 private:
  struct Entry {
    uint64_t key;
    size_t weight;
    Value value;
  };

  size_t capacity_;
  size_t weight_ = 0;
  std::list<Entry> entries_;
  std::unordered_map<uint64_t, typename std::list<Entry>::iterator> places_;
};

}  // namespace nestsmith::cost
