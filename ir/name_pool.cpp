#include <nestsmith/ir/name_pool.h>

namespace nestsmith {

bool NamePool::claimed(Name name) const {
  const int* suffix = names_.find(name);
  return suffix != nullptr && *suffix > 0;
}

Name NamePool::claim(Name wanted) {
  int suffix = ++names_[wanted];
  if (suffix == 1) return wanted;
  for (;; ++suffix) {
    const Name candidate(wanted.str() + '_' + std::to_string(suffix));
    if (names_.find(candidate) != nullptr) continue;
    names_[wanted] = suffix;
    names_[candidate] = 1;
    return candidate;
  }
}

bool is_copy_of(Name name, Name original) {
  std::string_view text = name.text();
  while (text.size() > original.text().size()) {
    const size_t stem = text.find_last_not_of("0123456789");
    if (stem + 1 == text.size() || text[stem] != '_') return false;
    text = text.substr(0, stem);
  }
  return name != original && text == original.text();
}

Name positional_label(size_t position) { return Name('s' + std::to_string(position)); }

}  // namespace nestsmith
