#include <gmock/gmock.h>
#include <nestsmith/env/datasets.h>
#include <nestsmith/env/observe/inst2vec.h>
#include <nestsmith/env/observe/loop_features.h>
#include <nestsmith/env/observe/program_graph.h>
#include <nestsmith/env/observe/spaces.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/transforms/passes/passes.h>

#include <cmath>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

namespace nestsmith {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Observations : public testing::Test {
 protected:
  static const ObservationSpace& space(std::string_view id) {
    const auto found = std::ranges::find(observation_spaces(), id, &ObservationSpace::id);
    if (found == observation_spaces().end()) throw Error(std::string(id));
    return *found;
  }

  template <class Kind>
  Kind observe(std::string_view id, const Kernel& kernel) {
    return std::get<Kind>(space(id).observe({kernel, Benchmark("", kernel), 3, true, scratch}));
  }

  std::map<std::string, int64_t> counts(std::string_view id, const Kernel& kernel) {
    const auto items = observe<Dictionary<int64_t>>(id, kernel).items;
    return {items.begin(), items.end()};
  }

  // The named columns of one loop's row.
  static std::vector<float> loop_row(const Kernel& kernel, size_t slot,
                                     std::initializer_list<std::string_view> names) {
    const auto columns = loop_feature_names();
    std::vector<float> cells;
    for (const std::string_view name : names) {
      cells.push_back(loop_features(kernel).cells.at(slot * columns.size() +
                                                     (std::ranges::find(columns, name) - columns.begin())));
    }
    return cells;
  }

  static Kernel builtin(std::string_view name) { return find_benchmark(name).kernel(); }

  ScratchFolder scratch;
  const Kernel doubling = parse_kernel(R"(
    fn twice(x: f32) -> f32 = x * 2.0
    kernel doubling(N = 8) {
      in x: f32[N]; out y: f32[N]
      for i in 0..N { if x[i] > 0.0 { y[i] = twice(x[i]) } }
    })");
};

TEST_F(Observations, EveryValueLiesInItsSpace) {
  for (const ObservationSpace& each : observation_spaces()) {
    EXPECT_TRUE(each.space.contains(each.default_value)) << each.id;
    if (each.id.starts_with("Bitcode")) continue;
    for (uint64_t seed = 0; seed < 12; ++seed) {
      const Benchmark benchmark =
          dataset_named(seed % 2 == 0 ? "small-v0" : "nests-v0").random_benchmark(seed);
      const Kernel kernel = randomize(benchmark.kernel(), seed, 4).kernel();
      const Observed state{kernel, benchmark, 1, false, scratch};
      const Value value = each.observe(state);
      EXPECT_TRUE(each.space.contains(value)) << each.id << " of " << benchmark.uri();
      EXPECT_TRUE(!each.deterministic || value == each.observe(state))
          << each.id << " of " << benchmark.uri();
    }
  }
  EXPECT_FALSE(space("IsRunnable").space.contains(int64_t{2}));
  EXPECT_FALSE(space("Autophase").space.contains(space("InstCount").default_value));
}

TEST_F(Observations, Sha1IsThatOfThePrintedKernel) {
  const Kernel empty = parse_kernel("kernel k() {}");
  EXPECT_EQ(observe<std::string>("Ir", empty), "kernel k() {\n}\n");
  EXPECT_EQ(observe<std::string>("IrSha1", empty), "824dafc3df4c32b5209341f88f9267f6b893e38d");
}

TEST_F(Observations, InstCountsAddUpToTheInstructionCount) {
  auto seen = counts("InstCountDict", doubling);
  EXPECT_THAT(
      (std::array{seen["TotalFuncsCount"], seen["TotalBlocksCount"], seen["LoadCount"], seen["MulCount"],
                  seen["GtCount"], seen["CallCount"], seen["IfCount"], seen["AddCount"]}),
      ElementsAre(2, 4, 2, 1, 1, 1, 1, 0));
  for (const std::string& uri : dataset_named("nests-v0").benchmark_uris(50)) {
    const std::vector<int64_t> cells = observe<NdArray<int64_t>>("InstCount", builtin(uri)).cells;
    EXPECT_EQ(cells[0], observe<int64_t>("IrInstructionCount", builtin(uri)));
    EXPECT_EQ(cells[0], std::reduce(cells.begin() + 3, cells.end())) << uri;
    const std::vector<float> shares = observe<NdArray<float>>("InstCountNorm", builtin(uri)).cells;
    EXPECT_NEAR(std::reduce(shares.begin() + 2, shares.end()), 1, 1e-5);
  }
}

TEST_F(Observations, AutophaseCountsTheStructure) {
  auto seen = counts("AutophaseDict", builtin("dense"));
  EXPECT_THAT((std::array{seen["Loops"], seen["LoopDepth"], seen["PerfectNests"], seen["CallsInLoops"],
                          seen["ScalarTmps"], seen["InvariantAccesses"], seen["UnitAccesses"],
                          seen["StridedAccesses"], seen["UnreadDeclarations"]}),
              ElementsAre(3, 3, 1, 1, 1, 3, 3, 1, 0));
  seen = counts("AutophaseDict", parse_kernel(R"(
    kernel k(N = 8) {
      in a: f32; in x: f32[N]; out y: f32[N]
      for i in 0..N { let unused = x[i]; y[i] = (x[i] + 1.0) * (x[i] + 1.0) + sqrt(a) }
    })"));
  EXPECT_THAT((std::array{seen["UnreadDeclarations"], seen["RepeatedOps"], seen["InvariantOps"]}),
              ElementsAre(1, 1, 1));
}

TEST_F(Observations, AutophaseShowsWhatEachPassDid) {
  for (int pass = 0; pass < std::ssize(pass_names); ++pass) {
    const auto shows = [&](const std::string& uri) {
      Kernel before = unoptimized(builtin(uri));
      for (const int earlier :
           o3_pipeline().first(std::ranges::find(o3_pipeline(), pass) - o3_pipeline().begin())) {
        before = apply_pass(before, earlier);
      }
      return counts("AutophaseDict", before) != counts("AutophaseDict", apply_pass(before, pass));
    };
    EXPECT_TRUE(std::ranges::any_of(dataset_named("tasks-v0").listed, shows)) << pass_names[pass];
  }
}

TEST_F(Observations, LoopFeaturesDescribeEachLoopInPrintOrder) {
  const Kernel matmul = builtin("matmul?M=3&N=15&K=7");
  const auto shape = {std::string_view("present"), {"depth"}, {"parent"}, {"innermost"},
                      {"perfectly_nested"},        {"trips"}};
  EXPECT_THAT(loop_row(matmul, 0, shape), ElementsAre(1, 0, 0, 0, 1, 2));
  EXPECT_THAT(loop_row(matmul, 1, shape), ElementsAre(1, 1, 1, 0, 0, 4));
  EXPECT_THAT(loop_row(matmul, 2, shape), ElementsAre(1, 2, 2, 1, 0, 3));
  EXPECT_THAT(loop_row(matmul, 3, shape), testing::Each(0));
  const auto strides = {
      std::string_view("invariant_loads"), {"unit_loads"}, {"strided_loads"}, {"reductions"}};
  EXPECT_THAT(loop_row(matmul, 1, strides), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(loop_row(matmul, 2, strides), ElementsAre(0, 1, 1, 1));
  EXPECT_THAT(loop_row(builtin("spmv"), 1, {"data_dependent", "irregular_loads"}), ElementsAre(1, 1));
  EXPECT_THAT(loop_row(builtin("syrk"), 1, {"triangular", "data_dependent"}), ElementsAre(1, 0));
}

TEST_F(Observations, LoopFeaturesSeeThroughLetsAndStopAtTheLastSlot) {
  std::string text = "kernel k(N = 2000000000) {\n out y: i32[9]\n";
  for (int depth = 0; depth < 40; ++depth) text += "for i in 0..N {\n";
  text += "y[0] = 1\n" + std::string(41, '}');
  EXPECT_THAT(loop_row(parse_kernel(text), max_loop_slots - 1, {"depth", "iterations", "invariant_stores"}),
              ElementsAre(max_loop_slots - 1, max_loop_feature, 1));
  const Kernel with_let =
      parse_kernel("kernel k() { out y: i32[9]; for i in 0..4 { let j = 2 * i; y[j] = 1 } }");
  EXPECT_THAT(loop_row(with_let, 0, {"unit_stores", "strided_stores"}), ElementsAre(0, 1));
}

TEST_F(Observations, TheGraphHasControlDataAndCallFlow) {
  const auto graph = nlohmann::json::parse(observe<JsonText>("Programl", doubling).text);
  std::array<std::vector<std::string>, 3> flows;
  for (const auto& link : graph["links"]) {
    const auto text_of = [&](const char* end) {
      return graph["nodes"][link[end].get<size_t>()]["text"].get<std::string>();
    };
    flows.at(link["flow"]).push_back(text_of("source") + " " + text_of("target"));
  }
  EXPECT_THAT(flows[0],
              testing::UnorderedElementsAre("for load", "load gt", "gt br", "br load", "load call",
                                            "call store", "store for", "br for", "for ret", "mul ret"));
  EXPECT_THAT(flows[1], testing::IsSupersetOf(
                            {"f32* load", "load f32", "gt bool", "bool br", "store f32*", "for i64"}));
  EXPECT_THAT(flows[2],
              testing::UnorderedElementsAre("[external] for", "ret [external]", "call mul", "ret call"));
  EXPECT_EQ(graph["graph"]["function"][1]["name"], "twice");
}

TEST_F(Observations, Inst2vecIgnoresNamesAndNumbers) {
  const auto statements = observe<Texts>("Inst2vecPreprocessedText", doubling);
  EXPECT_THAT(statements,
              testing::IsSupersetOf({"<%ID> = for i64 <INT>, <%ID>", "<%ID> = mul f32 <%ID>, <FLOAT>",
                                     "store f32* <%ID>[<INDEX>], <%ID>"}));
  const std::vector<int64_t> indices = observe<NdArray<int64_t>>("Inst2vecEmbeddingIndices", doubling).cells;
  EXPECT_TRUE(std::ranges::equal(statements, indices, {}, {},
                                 [](int64_t index) { return embeddings()[index].statement; }));
  EXPECT_THAT(observe<NdArray<float>>("Inst2vec", doubling).shape,
              ElementsAre(statements.size(), embedding_width));
  EXPECT_THAT(embedding_indices({"no such statement"}).cells, ElementsAre(0));
}

TEST_F(Observations, EmbeddingsCoverUnseenKernelsAndGroupLikeInstructions) {
  std::vector<int64_t> indices;
  for (const std::string& uri : dataset_named("test-v0").listed) {
    std::ranges::copy(observe<NdArray<int64_t>>("Inst2vecEmbeddingIndices", builtin(uri)).cells,
                      std::back_inserter(indices));
  }
  EXPECT_LT(20 * std::ranges::count(indices, 0), std::ssize(indices));

  const auto likeness = [](const std::string& a, const std::string& b) {
    const std::vector<float> cells =
        embed({"<%ID> = " + a + " <%ID>, <%ID>", "<%ID> = " + b + " <%ID>, <%ID>"}).cells;
    return std::inner_product(cells.begin(), cells.begin() + embedding_width, cells.begin() + embedding_width,
                              0.0);
  };
  EXPECT_GT(likeness("add f32", "sub f32"), likeness("add f32", "add i32") + 0.1);
  EXPECT_GT(likeness("bitxor i32", "bitor i32"), likeness("bitxor i32", "mul f64") + 0.1);
}

TEST_F(Observations, CostsComeWithTheirBaselines) {
  const Kernel start = unoptimized(builtin("dense"));
  const Kernel o3 = apply_passes(start, o3_pipeline());
  EXPECT_EQ(observe<double>("ModelledCostO0", start), observe<double>("ModelledCost", start));
  EXPECT_EQ(observe<double>("ModelledCostO3", start), modelled_cost(o3));
  EXPECT_EQ(observe<int64_t>("IrInstructionCountO3", start), ir_instruction_count(o3));
  EXPECT_EQ(observe<int64_t>("ObjectTextSizeOz", start),
            object_text_size(apply_passes(start, oz_pipeline())));
}

TEST_F(Observations, TheMachineIsObserved) {
  EXPECT_THAT(observe<NdArray<double>>("Runtime", doubling).cells,
              testing::AllOf(testing::SizeIs(3), testing::Each(testing::Gt(0))));
  EXPECT_THAT(observe<NdArray<double>>("Buildtime", doubling).cells, ElementsAre(testing::Gt(0)));
  EXPECT_EQ(observe<int64_t>("IsRunnable", doubling), 1);
  const Kernel faulty = parse_kernel("kernel k(N = 4) { out y: i32[N]; for i in 0..N { y[i + 1] = 1 } }");
  EXPECT_EQ(observe<int64_t>("IsBuildable", faulty), 1);
  EXPECT_EQ(observe<int64_t>("IsRunnable", faulty), 0);
  const auto cpu = nlohmann::json::parse(observe<JsonText>("CpuInfo", doubling).text);
  EXPECT_EQ(cpu.size(), 12);
  EXPECT_GE(cpu["cores_count"], 1);
}

TEST_F(Observations, BitcodeNeedsClang) {
  const char* const set = std::getenv("CLANG");
  const std::string before = set != nullptr ? set : "";
  setenv("CLANG", scratch.file("absent").c_str(), 1);
  EXPECT_THAT([&] { observe<Bytes>("Bitcode", doubling); },
              testing::ThrowsMessage<Error>(HasSubstr("name it in CLANG")));
  setenv("CLANG", before.c_str(), 1);
}

TEST_F(Observations, BitcodeIsTheSameInMemoryAndInAFileThatGoesWithItsOwner) {
  const Kernel gelu = builtin("gelu");
  std::string path;
  try {
    path = observe<std::string>("BitcodeFile", gelu);
  } catch (const Error& error) {
    ASSERT_THAT(error.what(), HasSubstr("cannot start"));
    GTEST_SKIP() << error.what();
  }
  const std::string bitcode = observe<Bytes>("Bitcode", gelu).data;
  EXPECT_TRUE(bitcode.starts_with("BC\xC0\xDE"));
  EXPECT_TRUE(Source::read(path).text == bitcode);
  scratch = {};
  EXPECT_FALSE(std::filesystem::exists(path));
}

}  // namespace
}  // namespace nestsmith
