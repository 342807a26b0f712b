#include <fmt/format.h>
#include <nestsmith/env/datasets/members.h>
#include <nestsmith/env/datasets/uri.h>
#include <nestsmith/ir/text/parse.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <mutex>
#include <unordered_map>

namespace nestsmith {
namespace {

// Benchmarks by canonical URI. The least recently used leave first.
class RecentBenchmarks {
 public:
  // `text` is that of the file, if the kernel came from one.
  std::optional<Benchmark> find(const std::string& uri, const std::string& text) {
    const std::scoped_lock lock(mutex_);
    return find_locked(uri, text);
  }

  // Gives the one that is kept, since another thread may have come first.
  Benchmark keep(const Benchmark& benchmark, std::string text) {
    // Once it is measured, a benchmark holds its arguments.
    const int64_t bytes = std::ssize(text) + argument_bytes(benchmark.kernel());
    const std::scoped_lock lock(mutex_);
    if (std::optional<Benchmark> earlier = find_locked(benchmark.uri(), text)) return *earlier;
    if (const auto stale = by_uri_.find(benchmark.uri()); stale != by_uri_.end()) forget(stale->second);
    while (!entries_.empty() && (entries_.size() >= most_entries || bytes_ + bytes > most_bytes))
      forget(std::prev(entries_.end()));
    entries_.push_front({benchmark, std::move(text), bytes});
    by_uri_[benchmark.uri()] = entries_.begin();
    bytes_ += bytes;
    return benchmark;
  }

 private:
  static constexpr size_t most_entries = 256;
  static constexpr int64_t most_bytes = int64_t{512} << 20U;

  struct Entry {
    Benchmark benchmark;
    std::string text;
    int64_t bytes;
  };

  std::optional<Benchmark> find_locked(const std::string& uri, const std::string& text) {
    const auto found = by_uri_.find(uri);
    if (found == by_uri_.end() || found->second->text != text) return std::nullopt;
    entries_.splice(entries_.begin(), entries_, found->second);
    return entries_.front().benchmark;
  }

  void forget(std::list<Entry>::iterator entry) {
    bytes_ -= entry->bytes;
    by_uri_.erase(entry->benchmark.uri());
    entries_.erase(entry);
  }

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::unordered_map<std::string, std::list<Entry>::iterator> by_uri_;
  int64_t bytes_ = 0;
};

Source read_benchmark_file(const std::string& path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (is_directory(status))
    throw Error(fmt::format("{} is a folder; name a kernel in it, or make a dataset of it", path));
  // A pipe could not be read again at the next reset.
  if (!is_regular_file(status)) throw Error(fmt::format("{} is not a regular file", path));
  return Source::read(path);
}

Benchmark benchmark_at(const BenchmarkUri& uri) {
  // Never destroyed: other threads may still be in an episode when the program ends.
  static auto* const recent = new RecentBenchmarks;
  std::string canonical = uri.text();
  Source file = uri.is_file() ? read_benchmark_file(uri.member) : Source{};
  if (std::optional<Benchmark> known = recent->find(canonical, file.text)) return *known;
  const Kernel kernel = uri.is_file() ? parse_kernel(file) : member_kernel(uri.dataset, uri.member);
  return recent->keep({std::move(canonical), uri.query.applied_to(kernel)}, std::move(file.text));
}

}  // namespace

int64_t argument_bytes(const Kernel& kernel) {
  int64_t bytes = 0;
  for (const Buffer& argument : kernel->arguments)
    bytes += cells_in(shape_of(kernel, argument)) * bytes_of(argument.type);
  return bytes;
}

Benchmark find_benchmark(std::string_view name_uri_or_path) {
  return benchmark_at(BenchmarkUri::parse(name_uri_or_path, true));
}

Benchmark find_builtin_benchmark(std::string_view name_or_uri) {
  return benchmark_at(BenchmarkUri::parse(name_or_uri, false));
}

}  // namespace nestsmith
