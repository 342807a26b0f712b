#include <nestsmith/backends/native/runtime/executable.h>
#include <nestsmith/ir/fork_safe_mutex.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

namespace nestsmith::native {
namespace {

// Pages of dead code, kept because changing their rights costs less than mapping new ones.
class SparePages {
 public:
  // Never destroyed, as a kernel may outlive other static objects.
  static SparePages& instance() {
    static auto* const spare = new SparePages;
    return *spare;
  }

  Pages take_writable(size_t bytes) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find(pages_, Pages::rounded_up(bytes), &Pages::size);
    if (found == pages_.end()) return Pages(bytes);
    Pages pages = std::move(*found);
    pages_.erase(found);
    lock.unlock();
    pages.make_writable();
    return pages;
  }

  void give(Pages pages) {
    if (pages.size() > largest_kept) return;
    const std::scoped_lock lock(mutex_);
    if (pages_.size() == most_kept) pages_.erase(pages_.begin());
    pages_.push_back(std::move(pages));
  }

 private:
  static constexpr size_t most_kept = 32;
  static constexpr size_t largest_kept = size_t{256} << 10U;

  SparePages() { pages_.reserve(most_kept); }

  std::mutex& mutex_ = fork_safe_mutex<SparePages>();
  std::vector<Pages> pages_;
};

}  // namespace

Executable::Executable(std::span<const uint8_t> image, size_t copies)
    : pitch_(Pages::rounded_up(image.size())), pages_(SparePages::instance().take_writable(copies * pitch_)) {
  for (size_t copy = 0; copy < copies; ++copy) std::memcpy(data(copy), image.data(), image.size());
  pages_.make_executable();
}

Executable::~Executable() { SparePages::instance().give(std::move(pages_)); }

}  // namespace nestsmith::native
