#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/name.h>

#include <pthread.h>

#include <deque>
#include <mutex>
#include <unordered_map>

namespace nestsmith {

Name::Name(std::string_view text) {
  struct Table {
    std::mutex mutex;
    std::deque<Entry> entries;
    std::unordered_map<std::string_view, const Entry*> by_text;
  };
  // Never destroyed, so that names outlive every static object that holds one.
  static auto* const table = new Table;
  // A child must not inherit the lock from a thread that it does not have.
  const auto unlock = [] { table->mutex.unlock(); };
  [[maybe_unused]] static const int registered = pthread_atfork([] { table->mutex.lock(); }, unlock, unlock);

  if (text.empty()) return;
  const std::scoped_lock lock(table->mutex);
  auto found = table->by_text.find(text);
  if (found == table->by_text.end()) {
    const Entry& entry = table->entries.emplace_back(Entry{std::string(text), hash_text(text)});
    found = table->by_text.emplace(entry.text, &entry).first;
  }
  entry_ = found->second;
}

}  // namespace nestsmith
