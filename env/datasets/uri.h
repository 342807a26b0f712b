#pragma once
// Benchmark URIs: scheme://dataset-vN/member?SIZE=N&relaxed, and file:///path with the same query.

#include <nestsmith/ir/kernel.h>

#include <map>

namespace nestsmith {

inline constexpr std::string_view file_scheme = "file://";

struct BenchmarkQuery {
  std::map<std::string, int64_t> sizes;
  bool relaxed = false;

  // Takes what follows the question mark. Throws Error.
  static BenchmarkQuery parse(std::string_view text);
  // With its question mark, or empty.
  [[nodiscard]] std::string text() const;
  // Throws Error for a size that the kernel lacks or does not allow.
  [[nodiscard]] Kernel applied_to(const Kernel& kernel) const;
};

struct BenchmarkUri {
  std::string dataset;  // with its scheme; for a file, the scheme alone
  std::string member;   // for a file, its absolute path
  BenchmarkQuery query;

  // Takes every form that find_benchmark() does, and checks that the dataset exists. Throws Error.
  static BenchmarkUri parse(std::string_view text, bool may_name_file);
  static BenchmarkUri of_file(const std::string& path);

  [[nodiscard]] bool is_file() const { return dataset == file_scheme; }
  // The canonical URI, without its query and with it.
  [[nodiscard]] std::string location() const;
  [[nodiscard]] std::string text() const { return location() + query.text(); }
};

// Throws Error, which names `what`, unless the text is a whole number from `lo` to `hi`.
uint64_t number_in_uri(std::string_view text, std::string_view what, uint64_t lo, uint64_t hi);

}  // namespace nestsmith
