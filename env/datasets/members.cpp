#include <fmt/format.h>
#include <nestsmith/env/datasets/members.h>
#include <nestsmith/env/datasets/uri.h>
#include <nestsmith/env/tasks/task_kernels.h>
#include <nestsmith/fuzz/generate.h>

#include <algorithm>
#include <filesystem>

namespace nestsmith {
namespace {

enum class Members : uint8_t { Small, Large, Tasks, Generated };

struct DatasetRecipe {
  std::string_view name;
  Members members;
  std::optional<Split> split;
  std::string_view description;
};

// clang-format off
constexpr auto dataset_recipes = std::to_array<DatasetRecipe>({
    {"benchmark://small-v0", Members::Small, {}, "The built-in kernels, at sizes that run in microseconds"},
    {"benchmark://train-v0", Members::Small, Split::Train, "The training split of small-v0"},
    {"benchmark://test-v0", Members::Small, Split::Test, "The test split of small-v0"},
    {"benchmark://large-v0", Members::Large, {}, "The built-in kernels, at sizes past the L2 cache"},
    {"benchmark://train-large-v0", Members::Large, Split::Train, "The training split of large-v0"},
    {"benchmark://test-large-v0", Members::Large, Split::Test, "The test split of large-v0"},
    {"benchmark://tasks-v0", Members::Tasks, {}, "The kernels of the graded tasks"},
    {"benchmark://tasks-train-v0", Members::Tasks, Split::Train, "The training split of tasks-v0"},
    {"benchmark://tasks-test-v0", Members::Tasks, Split::Test, "The test split of tasks-v0"},
    {"generator://nests-v0", Members::Generated, {}, "A random kernel for each 64-bit seed"},
});
// clang-format on

std::vector<std::string> member_uris(const DatasetRecipe& recipe) {
  std::vector<std::string> uris;
  const auto offer = [&](std::string_view name, std::string_view algorithm) {
    if (!recipe.split || recipe.split == split_of(algorithm))
      uris.push_back(fmt::format("{}/{}", recipe.name, name));
  };
  if (recipe.members == Members::Tasks) {
    for (const TaskKernel& kernel : task_kernels()) offer(kernel.file.name, kernel.algorithm);
  } else if (recipe.members != Members::Generated) {
    for (const CatalogEntry& entry : kernel_catalog()) {
      if (recipe.members == Members::Small || !entry.large_sizes.empty()) offer(entry.name, entry.algorithm);
    }
  }
  return uris;
}

std::string_view first_dataset_of(Members members) {
  return std::ranges::find(dataset_recipes, members, &DatasetRecipe::members)->name;
}

uint64_t generator_seed(std::string_view member) {
  return number_in_uri(member, "a generated kernel's seed", 0, std::numeric_limits<uint64_t>::max());
}

}  // namespace

std::span<const Dataset> datasets() {
  static const std::vector<Dataset> all = [] {
    std::vector<Dataset> made;
    for (const DatasetRecipe& recipe : dataset_recipes) {
      made.push_back({.name = std::string(recipe.name),
                      .description = std::string(recipe.description),
                      .license = "MIT",
                      .listed = member_uris(recipe),
                      .unbounded = recipe.members == Members::Generated});
    }
    return made;
  }();
  return all;
}

std::string_view home_dataset(std::string_view kernel) {
  if (find_builtin_kernel(kernel) != nullptr) return first_dataset_of(Members::Small);
  return find_task_kernel(kernel) != nullptr ? first_dataset_of(Members::Tasks) : "";
}

std::string suggest_benchmark(std::string_view word) {
  const std::string stem = std::filesystem::path(word).stem();
  if (!home_dataset(stem).empty()) return fmt::format("; did you mean '{}'?", stem);
  std::vector<std::string_view> names;
  for (const BuiltinKernel& kernel : builtin_kernels()) names.push_back(kernel.name);
  for (const TaskKernel& kernel : task_kernels()) names.push_back(kernel.file.name);
  return suggestion(stem, names);
}

std::string canonical_member(const Dataset& dataset, const std::string& member) {
  if (dataset.unbounded) return std::to_string(generator_seed(member));
  const auto name_in = [&](std::string_view uri) { return uri.substr(dataset.name.size() + 1); };
  if (std::ranges::find(dataset.listed, member, name_in) != dataset.listed.end()) return member;
  const std::string_view home = home_dataset(member);
  throw Error(fmt::format("{} has no member '{}'{}", dataset.name, member,
                          home.empty() ? suggest_benchmark(member) : fmt::format("; it is in {}", home)));
}

Kernel member_kernel(std::string_view dataset, std::string_view member) {
  switch (std::ranges::find(dataset_recipes, dataset, &DatasetRecipe::name)->members) {
    case Members::Small: return builtin_kernel(member).kernel();
    case Members::Tasks: return task_kernel(member).file.kernel();
    case Members::Generated: return generate_kernel(generator_seed(member));
    case Members::Large: break;
  }
  const std::string_view sizes =
      std::ranges::find(kernel_catalog(), member, &CatalogEntry::name)->large_sizes;
  return BenchmarkQuery::parse(sizes).applied_to(builtin_kernel(member).kernel());
}

}  // namespace nestsmith
