// Findings as text and as folders, and lists of known groups.

#include <gmock/gmock.h>
#include <nestsmith/fuzz/known.h>
#include <nestsmith/fuzz/replay.h>
#include <nestsmith/ir/write_file.h>
#include <sys/resource.h>

#include "wrong_steps.h"

namespace nestsmith::fuzz {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class FindingFiles : public WithFindingsFolder {
 protected:
  [[nodiscard]] static std::set<std::string> names_in(const fs::path& place) {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(place)) names.insert(entry.path().filename());
    return names;
  }

  fs::path folder = out / "one";
  Finding finding{FailureKind::WrongResult,
                  Culprit::Step,
                  "A is 1, and should be 0",
                  "a test",
                  "kernel k(N = 1) { out A: i32; for i in 0..N { A = 0 } }\n",
                  {"shift i by 1", "drop_last i"},
                  {{{Name("N"), 1}},
                   {~uint64_t{0}, InputStyle::Edges, true},
                   Engine::Native,
                   Isa::Avx2,
                   {2.5, 123456789},
                   R"({"A": [1]})"},
                  {"nest:true 'a b'", "/"},
                  {"first\n", "second\n"},
                  "drop_last-lost-stores"};
};

TEST_F(FindingFiles, KeepEveryField) {
  ASSERT_TRUE(save_finding(finding, folder));
  for (const Finding& back : {load_finding(folder), decode_finding(encode(finding))}) {
    const auto fields = [](const Finding& f) {
      const Trial& t = f.trial;
      return std::tie(f.kind, f.culprit, f.detail, f.origin, f.kernel, f.steps, t.sizes, t.inputs.seed,
                      t.inputs.style, t.inputs.may_leave_range, t.engine, t.isa, t.limits.hang_seconds,
                      t.limits.memory_bytes, t.arguments, f.target.name, f.target.directory, f.results,
                      f.cause);
    };
    EXPECT_TRUE(fields(back) == fields(finding)) << encode(back);
  }
  EXPECT_EQ(Source::read(folder / transformed_file).text, "second\n");
}

TEST_F(FindingFiles, AreSavedOnceAndClearALeftDraft) {
  fs::create_directories(out / ".one.draft");
  write_file(out / ".one.draft" / "half", "");
  EXPECT_TRUE(save_finding(finding, folder));
  EXPECT_FALSE(save_finding({}, folder));
  EXPECT_EQ(load_finding(folder).cause, finding.cause);
  EXPECT_THAT(names_in(out), ElementsAre("one"));
  EXPECT_FALSE(names_in(folder).contains("half"));
}

TEST_F(FindingFiles, AreReplacedBesideTheUsersOwn) {
  save_finding(finding, folder);
  fs::create_directory(folder / "mine");
  write_file(folder / "mine" / "notes", "kept");
  finding.trial.arguments.clear();
  finding.steps = {"drop_last i"};
  replace_finding(finding, folder / "");
  EXPECT_EQ(encode(load_finding(folder)), encode(finding));
  EXPECT_THAT(names_in(folder), ElementsAre("README.md", facts_file, steps_file, kernel_file, "mine"));
  EXPECT_EQ(Source::read(folder / "mine" / "notes").text, "kept");
  EXPECT_THAT(names_in(out), ElementsAre("one"));
}

TEST_F(FindingFiles, AreWholeOrAbsentWhenWritesFail) {
  save_finding(finding, folder);
  Finding other = finding;
  other.kernel += "# changed\n";
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  const rlimit tight{200, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THROW(save_finding(other, out / "two"), Error);
  EXPECT_THROW(replace_finding(other, folder), Error);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(names_in(out), ElementsAre("one"));
  EXPECT_EQ(encode(load_finding(folder)), encode(finding));
}

TEST_F(FindingFiles, LoadAfterAnEditorHasSavedThem) {
  finding.trial.engine = Engine::Interpreter;
  save_finding(finding, folder);
  const std::string mark(byte_order_mark);
  write_file(folder / steps_file, mark + "# mine; too\r\n\r\n shift\ti by 1 ;drop_last i # this one\r\n\r\n");
  for (const char* file : {kernel_file, facts_file, inputs_file})
    write_file(folder / file, mark + "\r\n" + Source::read(folder / file).text + "\r\n");
  const Finding back = load_finding(folder);
  EXPECT_EQ(back.steps, finding.steps);
  EXPECT_EQ(replay(back, builtin_steps_and<DropLast>()).value().detail, finding.detail);
}

TEST_F(FindingFiles, SayWhyTheyCannotBeReplayed) {
  EXPECT_THAT([&] { replay(finding); },
              ThrowsMessage<Error>(HasSubstr("nestsmith check kernel.nest transformed.nest")));
  finding.trial.arguments = R"({"A": [1, 2]})";
  EXPECT_THAT([&] { replay(finding, builtin_steps_and<DropLast>()); },
              ThrowsMessage<Error>(HasSubstr("inputs.json does not fit")));
}

TEST_F(FindingFiles, HaveASignatureWithoutParticulars) {
  const auto signature = [&](const std::string& detail) {
    finding.kind = FailureKind::Crash;
    finding.detail = detail;
    return finding.signature();
  };
  EXPECT_EQ(signature("can't move 'tile' over i_2 at 0x51f0"),
            signature("can't move 'other' over jo at 0x7"));
  EXPECT_NE(signature("exited with code 1"), signature("exited with code 2"));
  EXPECT_EQ(signature("failed\nvisit_loop\nvisit\nlookup\nKeyError"),
            signature("failed\nvisit\nlookup\nKeyError"));
  EXPECT_EQ(signature("cannot read ./tmp.qwerty"), signature("cannot read /var/other"));
  EXPECT_NE(signature("no bound"), signature("no body"));
}

TEST_F(FindingFiles, HaveASignatureThatSaysWhatAUsersStepChanged) {
  const auto signature = [&](const std::string& after) {
    finding.results = {"for i in 0..N {\n  A[i] -= B >>> 2\n", after};
    return finding.signature();
  };
  EXPECT_EQ(signature("for i in 0..N {\n  A[i] -= B >> 2\n"), "drop_last-wrong-result-ushr");
  EXPECT_EQ(signature("for i in 0..N {\n  A[i] += B >>> 2\n"), "drop_last-wrong-result-sub");
  EXPECT_EQ(signature("for i in 1..N {\n  A[i] -= B >>> 2\n"), "drop_last-wrong-result-bound");
  EXPECT_EQ(signature("for i in 0..N {\n  A[0] -= B >>> 2\n"), "drop_last-wrong-result-subscript");
  finding.kind = FailureKind::InvalidKernel;
  for (const char* detail : {"output:4:3: error: loop i cannot be marked 'parallel': with N=2, s0 reads A",
                             "a mark is wrong: s0 races"}) {
    finding.detail = detail;
    EXPECT_EQ(finding.signature(), "drop_last-invalid-wrong-mark");
  }
}

TEST_F(FindingFiles, KeepADirectoryThatIsNotUtf8) {
  finding.target.directory = "/caf\xe9";
  EXPECT_EQ(decode_finding(encode(finding)).target.directory, finding.target.directory);
}

TEST_F(FindingFiles, KnownGroupsAreOneToALine) {
  fs::create_directories(out);
  const std::string path = out / "known";
  write_file(path, std::string(byte_order_mark) +
                       "fuse-order  since May\r\n\r\n# a-comment\r\n\tsolver#note\r\nprover: later");
  EXPECT_THAT(read_known(path), ElementsAre("fuse-order", "prover", "solver"));
  write_file(path, "target-sub, target-ushr,prover (ours)\nfindings/fuse-order-1b6185e0/\n");
  EXPECT_THAT(read_known(path), ElementsAre("fuse-order", "prover", "target-sub", "target-ushr"));
  write_file(path, "# a comment\rsolver\rprover\r");
  EXPECT_THAT(read_known(path), ElementsAre("prover", "solver"));
  write_file(path, "solver\nfuse-*\n");
  EXPECT_THAT([&] { read_known(path); }, ThrowsMessage<Error>(HasSubstr("known:2: 'fuse-*'")));
  EXPECT_THROW(read_known(out / "absent"), Error);
}

}  // namespace
}  // namespace nestsmith::fuzz
