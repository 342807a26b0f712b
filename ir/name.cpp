#include <nestsmith/ir/fork_safe_mutex.h>
#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/name.h>

#include <deque>
#include <unordered_map>

namespace nestsmith {

Name::Name(std::string_view text) {
  struct Table {
    std::deque<Entry> entries;
    std::unordered_map<std::string_view, const Entry*> by_text;
  };
  // Never destroyed, so that names outlive every static object that holds one.
  static auto* const table = new Table;

  if (text.empty()) return;
  const std::scoped_lock lock(fork_safe_mutex<Table>());
  auto found = table->by_text.find(text);
  if (found == table->by_text.end()) {
    const Entry& entry = table->entries.emplace_back(Entry{std::string(text), hash_text(text)});
    found = table->by_text.emplace(entry.text, &entry).first;
  }
  entry_ = found->second;
}

}  // namespace nestsmith
