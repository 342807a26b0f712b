#include <gmock/gmock.h>
#include <nestsmith/backends/c/toolchain.h>
#include <nestsmith/env/datasets.h>
#include <nestsmith/env/tasks/task_kernels.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/ir/run/tensor.h>
#include <nestsmith/ir/write_file.h>

#include <filesystem>
#include <set>

namespace nestsmith {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::ThrowsMessage;

void expect_no_benchmark(const std::string& name, const std::string& message) {
  EXPECT_THAT([&] { find_benchmark(name); }, ThrowsMessage<Error>(HasSubstr(message))) << name;
}

std::string kernel_called(const std::string& name) {
  return "kernel " + name + "(N = 4) {\n  out y: i32[N]\n  y[0] = 1\n}\n";
}

TEST(Benchmarks, EverySpellingGivesOneCanonicalUriAndSharesItsCosts) {
  const Benchmark first = find_benchmark("matmul?N=512&M=3");
  EXPECT_EQ(first.uri(), "benchmark://small-v0/matmul?M=3&N=512");
  EXPECT_EQ(first.kernel()->size(Name("N"))->value, 512);
  EXPECT_EQ(first.kernel()->size(Name("K"))->value, 7);
  for (const char* spelling :
       {"small-v0/matmul?M=3&N=0512", "benchmark://small-v0/matmul?M=3&N=512&relaxed=0#note"}) {
    EXPECT_EQ(&find_benchmark(spelling).costs(), &first.costs()) << spelling;
  }
  EXPECT_FALSE(first.kernel()->relaxed);
  EXPECT_TRUE(find_benchmark("dot?relaxed").kernel()->relaxed);
  EXPECT_EQ(find_benchmark("dot?relaxed=true&N=9").uri(), "benchmark://small-v0/dot?N=9&relaxed");
  EXPECT_EQ(find_benchmark("generator://nests-v0/007").uri(), "generator://nests-v0/7");
  EXPECT_EQ(find_benchmark("nests-v0/18446744073709551615").kernel(), generate_kernel(~uint64_t{0}));
}

TEST(Benchmarks, BadNamesGetTheCauseAndANearMatch) {
  expect_no_benchmark("matmull", "did you mean 'matmul'?");
  expect_no_benchmark("blur.nest", "did you mean 'blur'?");
  expect_no_benchmark("benchmark://smal-v0/dot", "did you mean 'small-v0'?");
  expect_no_benchmark("benchmark://nests-v0/1", "did you mean 'generator://nests-v0'?");
  expect_no_benchmark("benchmark://cbench-v1/qsort", "there are small-v0, ");
  expect_no_benchmark("test-v0/matmul", "it is in benchmark://small-v0");
  expect_no_benchmark("train-v0", "is a dataset");
  expect_no_benchmark("generator://nests-v0/-1", "seed must be a whole number");
  expect_no_benchmark("dot?Q=1", "no size 'Q'; it has N");
  expect_no_benchmark("dot?N=0", "size N must be a whole number from 1");
  expect_no_benchmark("dot?N=1&N=2", "given twice");
  expect_no_benchmark("dot?N", "expected sizes");
  expect_no_benchmark("dot?relaxed=maybe", "true or false");
  expect_no_benchmark("covariance?N=1", "N >= 2");
  expect_no_benchmark("matmul?M=2000000000&N=2000000000", "larger than the limit");
  expect_no_benchmark("file://relative.nest", "absolute path");
  expect_no_benchmark("file:///a%00b", "NUL");
  expect_no_benchmark("/dev/null", "not a regular file");
  expect_no_benchmark("", "empty");
}

TEST(Benchmarks, AFileIsFoundByItsUriAndReadAgainWhenItChanges) {
  ScratchFolder folder;
  const std::string path = folder.file("a b#%41?é&.nest");
  write_file(path, kernel_called("one"));
  const Benchmark first = find_benchmark(path);
  EXPECT_THAT(first.uri(), EndsWith("/a%20b%23%2541%3F%C3%A9%26.nest"));
  EXPECT_EQ(&find_benchmark(first.uri()).costs(), &first.costs());
  EXPECT_EQ(find_benchmark(path + "?N=9").uri(), first.uri() + "?N=9");
  write_file(path, kernel_called("two"));
  EXPECT_EQ(find_benchmark(first.uri()).kernel()->name.text(), "two");
  write_file(path, "kernel");
  expect_no_benchmark(path, ".nest:1:");
}

TEST(Benchmarks, TheBuiltinLookupTakesNoFile) {
  ScratchFolder folder;
  write_file(folder.file("mine.nest"), kernel_called("mine"));
  for (const std::string& name :
       {folder.file("mine.nest"), "file://" + folder.file("mine.nest"), folder.file("absent")}) {
    EXPECT_THAT([&] { find_builtin_benchmark(name); },
                ThrowsMessage<Error>(HasSubstr("only built-in and generated")));
  }
  EXPECT_EQ(find_builtin_benchmark("nests-v0/3").kernel(), generate_kernel(3));
}

TEST(Benchmarks, OnlyRecentOnesAreKept) {
  const Benchmark old = find_benchmark("dot?N=1");
  const Benchmark used = find_benchmark("dot?N=2");
  for (int size = 3; size < 300; ++size) {
    find_benchmark("dot?N=" + std::to_string(size));
    ASSERT_EQ(&find_benchmark(used.uri()).costs(), &used.costs());
  }
  EXPECT_NE(&find_benchmark(old.uri()).costs(), &old.costs());
}

TEST(Datasets, EveryMemberLoadsUnderItsOwnUri) {
  for (const Dataset& dataset : datasets()) {
    EXPECT_EQ(find_dataset(dataset.name), &dataset);
    const std::vector<std::string> uris = dataset.benchmark_uris(100);
    EXPECT_EQ(uris.size(), dataset.size().value_or(100));
    for (const std::string& uri : uris) EXPECT_EQ(dataset.benchmark(uri).uri(), uri);
    EXPECT_THAT(dataset.random_benchmark(5).uri(), testing::StartsWith(dataset.name));
  }
  EXPECT_EQ(find_dataset("matmul"), nullptr);
  EXPECT_EQ(dataset_named("large-v0").benchmark("dot?N=5").uri(), "benchmark://large-v0/dot?N=5");
  EXPECT_THROW(std::ignore = dataset_named("test-v0").benchmark("train-v0/dot"), Error);
  EXPECT_THROW(std::ignore = dataset_named("test-v0").benchmark_uri(1000), Error);
}

TEST(Datasets, SeedsReachEveryMember) {
  const Dataset& dataset = dataset_named("test-v0");
  std::set<std::string> drawn;
  for (uint64_t seed = 0; seed < 200; ++seed) drawn.insert(dataset.random_benchmark(seed).uri());
  EXPECT_THAT(drawn, testing::UnorderedElementsAreArray(dataset.listed));
}

TEST(Datasets, TheCatalogHasEveryBuiltinKernel) {
  EXPECT_TRUE(std::ranges::is_permutation(kernel_catalog(), builtin_kernels(), {}, &CatalogEntry::name,
                                          &BuiltinKernel::name));
}

TEST(Datasets, LargeKernelsOverflowATwoMebibyteCache) {
  for (const std::string& uri : dataset_named("large-v0").benchmark_uris()) {
    EXPECT_GT(argument_bytes(find_benchmark(uri).kernel()), 2 << 20) << uri;
  }
}

TEST(Datasets, TheRowsOfASparseMatrixAreSeldomEmpty) {
  Arguments arguments = seeded_arguments(find_benchmark("spmv?M=500&N=5000&K=48").kernel(), 1);
  EXPECT_GT(std::ranges::count_if(arguments[0].view<int32_t>(), [](int32_t length) { return length > 0; }),
            450);
}

TEST(Datasets, TheSplitsShareNoAlgorithm) {
  const auto algorithms_in = [](std::initializer_list<std::string_view> names) {
    std::set<std::string_view> algorithms;
    for (const std::string_view name : names) {
      for (const std::string& uri : dataset_named(name).listed) {
        const std::string member = uri.substr(uri.rfind('/') + 1);
        const TaskKernel* task = find_task_kernel(member);
        algorithms.insert(task != nullptr
                              ? task->algorithm
                              : std::ranges::find(kernel_catalog(), member, &CatalogEntry::name)->algorithm);
      }
    }
    return algorithms;
  };
  const auto train = algorithms_in({"train-v0", "train-large-v0", "tasks-train-v0"});
  for (const std::string_view algorithm : algorithms_in({"test-v0", "test-large-v0", "tasks-test-v0"})) {
    EXPECT_FALSE(train.contains(algorithm)) << algorithm;
  }
  EXPECT_EQ(*dataset_named("train-v0").size() + *dataset_named("test-v0").size(), builtin_kernels().size());
  EXPECT_THAT(dataset_named("test-v0").listed, testing::Each(testing::Not(HasSubstr("matmul"))));
}

TEST(Datasets, GeneratedKernelsRunOnTheirSeededInputs) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const Benchmark benchmark = dataset_named("nests-v0").random_benchmark(seed);
    EXPECT_NO_THROW(benchmark.costs().check(benchmark.baseline_kernel(Baseline::O0))) << benchmark.uri();
  }
}

TEST(Datasets, AFolderGivesItsKernelsInOrder) {
  ScratchFolder folder;
  std::filesystem::create_directory(folder.file("inner"));
  const std::vector<std::string> paths = {folder.file(""), folder.file("z.nest"), folder.file("other.txt")};
  EXPECT_THAT([&] { dataset_of_files(paths); }, ThrowsMessage<Error>(HasSubstr("no .nest file")));
  for (const char* name : {"z.nest", "inner/a b.nest", "._z.nest", "notes.txt"})
    write_file(folder.file(name), kernel_called("k"));
  EXPECT_THAT([&] { dataset_of_files(paths); }, ThrowsMessage<Error>(HasSubstr("other.txt: No such file")));
  write_file(paths[2], kernel_called("other"));

  const Dataset mine = dataset_of_files(paths);
  EXPECT_THAT(mine.listed,
              ElementsAre(EndsWith("/inner/a%20b.nest"), EndsWith("/z.nest"), EndsWith("/other.txt")));
  EXPECT_EQ(mine.benchmark(paths[2]).kernel()->name.text(), "other");
  EXPECT_THROW(std::ignore = mine.benchmark(folder.file("notes.txt")), Error);
}

}  // namespace
}  // namespace nestsmith
