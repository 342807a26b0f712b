#pragma once
// Benchmarks by name, URI or path, and the datasets that list them. docs/datasets.md has the forms.

#include <nestsmith/env/benchmark.h>

#include <optional>

namespace nestsmith {

// Takes "matmul", "benchmark://large-v0/matmul?N=512", "generator://nests-v0/7", "file:///a/b.nest" or a
// path. The result has the canonical URI. Recent results are kept for the whole process, so that they share
// their costs; a file that has changed is read again. Throws Error, which suggests a near name.
Benchmark find_benchmark(std::string_view name_uri_or_path);

// The same for built-in and generated kernels alone: it never looks at the file system.
Benchmark find_builtin_benchmark(std::string_view name_or_uri);

// At the kernel's current sizes.
int64_t argument_bytes(const Kernel& kernel);

struct Dataset {
  std::string name;  // "benchmark://small-v0": every member's URI begins with it
  std::string description;
  std::string license;
  int version = 0;
  bool validatable = true;  // can a member's outputs be checked against the reference?
  // The members' URIs, in order. A dataset that has a member for every seed lists none.
  std::vector<std::string> listed;
  bool unbounded = false;

  // Empty if it is unbounded.
  [[nodiscard]] std::optional<size_t> size() const;
  // Throws Error past the end.
  [[nodiscard]] std::string benchmark_uri(uint64_t index) const;
  // The first `most` members, or all if there are fewer.
  [[nodiscard]] std::vector<std::string> benchmark_uris(size_t most = 10000) const;
  // A member by its URI, or by the part of that after the dataset's name. Throws Error if it is not one.
  [[nodiscard]] Benchmark benchmark(std::string_view member) const;
  // A seed gives the same member on every machine.
  [[nodiscard]] Benchmark random_benchmark(uint64_t seed) const;
};

std::span<const Dataset> datasets();

// By "benchmark://small-v0" or "small-v0". Null if there is none of that name.
const Dataset* find_dataset(std::string_view name);

// The same, but throws Error, which suggests a near name.
const Dataset& dataset_named(std::string_view name);

// Those files, and every .nest file below those folders. Throws Error if a path is missing, or if that is
// none.
Dataset dataset_of_files(std::span<const std::string> paths);

}  // namespace nestsmith
