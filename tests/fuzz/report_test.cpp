// The page and the JUnit file. The page is well-formed XML too, so one strict parser reads both.

#include <expat.h>
#include <gmock/gmock.h>
#include <nestsmith/fuzz/report/diff.h>
#include <nestsmith/fuzz/report/html.h>
#include <nestsmith/fuzz/report/junit.h>
#include <nestsmith/fuzz/report/markup.h>
#include <nestsmith/fuzz/report/wording.h>

#include <map>

namespace nestsmith::fuzz::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct XmlElement {
  std::string tag;
  std::map<std::string, std::string> attributes;
  std::string text;  // its descendants' too
};

class XmlDocument {
 public:
  explicit XmlDocument(const std::string& source) {
    const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> owner(XML_ParserCreate("UTF-8"),
                                                                             XML_ParserFree);
    XML_Parser parser = owner.get();
    XML_SetUserData(parser, this);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    EXPECT_EQ(XML_Parse(parser, source.data(), static_cast<int>(source.size()), 1), XML_STATUS_OK)
        << XML_ErrorString(XML_GetErrorCode(parser)) << " on line " << XML_GetCurrentLineNumber(parser);
  }

  // Of the elements with that tag or class: that attribute, or else the text.
  [[nodiscard]] std::vector<std::string> all(std::string_view wanted,
                                             const std::string& attribute = {}) const {
    std::vector<std::string> found;
    for (XmlElement element : elements_) {
      if (element.tag != wanted && element.attributes["class"] != wanted) continue;
      found.push_back(attribute.empty() ? element.text : element.attributes[attribute]);
    }
    return found;
  }

  // All but the text and the attributes' values.
  [[nodiscard]] std::string skeleton() const {
    std::string names;
    for (const XmlElement& element : elements_) {
      names += "\n" + element.tag;
      for (const auto& [name, value] : element.attributes) names += " " + name;
    }
    return names;
  }

 private:
  static void on_start(void* data, const char* tag, const char** attributes) {
    auto& self = *static_cast<XmlDocument*>(data);
    self.open_.push_back(self.elements_.size());
    XmlElement& element = self.elements_.emplace_back(XmlElement{tag});
    for (; *attributes != nullptr; attributes += 2) element.attributes[attributes[0]] = attributes[1];
  }
  static void on_end(void* data, const char*) { static_cast<XmlDocument*>(data)->open_.pop_back(); }
  static void on_text(void* data, const char* text, int size) {
    auto& self = *static_cast<XmlDocument*>(data);
    for (const size_t index : self.open_) self.elements_[index].text.append(text, size);
  }

  std::vector<XmlElement> elements_;
  std::vector<size_t> open_;
};

CampaignReport report_with_a_finding() {
  const Finding finding{
      .kind = FailureKind::WrongResult,
      .detail = "A[7] is 0, and should be 1",
      .origin = "case 3 of seed 1",
      .kernel = "for i in 0..N {\n  A[i] = 1\n}\n",
      .steps = {"rename i j", "drop_last j"},
      .results = {"for j in 0..N {\n  A[j] = 1\n}\n", "for j in 0..N - 1 {\n  A[j] = 1\n}\n"}};
  return {.seed = 1,
          .cases = 3000,
          .fired = 1500,
          .seconds = 2,
          .cpu_seconds = 2,
          .step_names = {"rename", "drop_last", "fuse"},
          .steps = {{2000, 5, 1400}, {70, 0, 70}, {0, 9, 0}},
          .step_pairs = {1234, 40, 0, 1, 0, 0, 0, 0, 0},
          .refusals = {{2, Refusal::Kind::Illegal, "s0 writes A[i]", 9}},
          .timeline = {{1, 1, 1000, 8U << 20U}, {2, 2, 3000, 9U << 20U}},
          .findings = {{.finding = finding, .folder = "out/one", .count = 70, .first_cpu_seconds = 0.5}},
          .page = "out/report.html"};
}

CampaignReport report_that_says(const std::string& text) {
  CampaignReport report = report_with_a_finding();
  report.target.name = report.step_names[0] = report.refusals[0].reason = text;
  report.kernels = {text};
  report.findings[0].folder = text;
  Finding& finding = report.findings[0].finding;
  finding.trial.arguments = finding.detail = finding.origin = finding.kernel = finding.cause =
      finding.steps[0] = text;
  finding.results = {text, "other"};
  finding.trial.sizes = {{Name(text), 1}};
  return report;
}

TEST(ReportMarkup, ShowsWhatXmlForbidsOrATerminalWouldHide) {
  using namespace std::string_literals;
  EXPECT_EQ(escaped("a<b> & \"c\" 'd'\t\n"), "a&lt;b&gt; &amp; &quot;c&quot; &#39;d&#39;\t\n");
  EXPECT_EQ(escaped("\0\x1b[1m\r"s), "␀␛[1m␍");
  EXPECT_EQ(escaped("é😀 \xff \xc0\xaf \xed\xa0\x80 \xe2\x82"), "é😀 � � � �");
  EXPECT_EQ(escaped("\x7f\u0085\u202e\u202c\uffff"), R"(\u{7F}\u{85}\u{202E}\u{202C}\u{FFFF})");
}

TEST(ReportMarkup, TextStaysTextInBothFormats) {
  const std::string tags = R"(</style></title><script>alert(1)</script>" onclick='x' ]]> <!-- &amp; {})";
  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += byte == '\n' ? ' ' : static_cast<char>(byte);
  for (const auto write : {html_report, junit_report}) {
    const std::string plain = XmlDocument(write(report_that_says("plain"))).skeleton();
    EXPECT_EQ(XmlDocument(write(report_that_says(tags))).skeleton(), plain);
    EXPECT_EQ(XmlDocument(write(report_that_says(every_byte))).skeleton(), plain);
  }
  EXPECT_THAT(XmlDocument(html_report(report_that_says(tags))).all("pre"), ElementsAre(tags));
  EXPECT_EQ(XmlDocument(junit_report(report_that_says(tags))).all("failure", "message").at(0), tags);
}

TEST(ReportPage, LoadsNothingAndLinksOnlyToItsFolders) {
  CampaignReport report = report_with_a_finding();
  report.findings[0].folder = "out/javascript:it's #1?";
  const XmlDocument page(html_report(report));
  EXPECT_THAT(page.all("meta", "content"), testing::Contains(testing::StartsWith("default-src 'none';")));
  EXPECT_THAT(page.skeleton(),
              Not(testing::AnyOf(HasSubstr("script"), HasSubstr(" src"), HasSubstr("link"))));
  std::vector<std::string> links = page.all("a", "href");
  std::erase_if(links, [](const std::string& link) { return link.starts_with('#'); });
  EXPECT_THAT(links, ElementsAre("./javascript%3Ait%27s%20%231%3F/"));
  EXPECT_THAT(page.all("command"), ElementsAre(R"(nestsmith replay 'out/javascript:it'\''s #1?')"));
}

TEST(ReportPage, GivesTheVerdict) {
  CampaignReport report = report_with_a_finding();
  const auto verdict = [&] { return XmlDocument(html_report(report)).all("h1").at(0); };
  EXPECT_EQ(verdict(), "failed 1 new finding");
  report.findings[0].known = report.interrupted = true;
  EXPECT_EQ(verdict(), "passed interrupted No new findings, 1 known");
  report.min_fired_percent = 51;
  EXPECT_EQ(verdict(), "failed interrupted No new findings, 1 known, but too few cases fired");
  report = {.cases = 1, .running = true};
  EXPECT_EQ(verdict(), "unfinished No findings");
  report = {};
  EXPECT_EQ(verdict(), "passed No case was run");
}

TEST(ReportPage, MarksTheGuiltyStepAndWhatEachStepChanged) {
  const XmlDocument page(html_report(report_with_a_finding()));
  EXPECT_THAT(page.all("stage guilty"), ElementsAre(testing::StartsWith("Step 2drop_last jguilty step+1−1")));
  EXPECT_THAT(page.all("mark"), ElementsAre("i", "i", "j", "j", "- 1"));
}

TEST(ReportPage, BlamesNoStepForTheBackEndOrAFlakyCase) {
  CampaignReport report = report_with_a_finding();
  report.findings[0].finding.culprit = Culprit::Native;
  EXPECT_THAT(XmlDocument(html_report(report)).all("stage guilty"),
              ElementsAre(HasSubstr("No step is to blame: the native back end")));
  report = report_with_a_finding();
  report.findings[0].finding.kind = FailureKind::Flaky;
  EXPECT_THAT(XmlDocument(html_report(report)).all("stage guilty"), IsEmpty());
}

TEST(ReportPage, SaysWhyAStepHasNoDiff) {
  CampaignReport report = report_with_a_finding();
  Finding& finding = report.findings[0].finding;
  const auto guilty = [&] { return XmlDocument(html_report(report)).all("stage guilty").at(0); };
  finding.kind = FailureKind::Crash;
  finding.results.pop_back();
  EXPECT_THAT(guilty(), HasSubstr("gave no valid kernel"));
  finding.results.clear();
  EXPECT_THAT(guilty(), HasSubstr("was not recorded"));
}

TEST(ReportPage, ChartsRatesAndPairs) {
  const XmlDocument page(html_report(report_with_a_finding()));
  EXPECT_THAT(page.all("rect"), ElementsAre("1 s: 1,000 cases per second", "2 s: 2,000 cases per second",
                                            "1 s: 8 MiB resident", "2 s: 9 MiB resident"));
  EXPECT_THAT(page.all("circle", "cx"), ElementsAre("25.00%"));
  // The first of each shade is the legend's.
  EXPECT_THAT(page.all("h7", "title"), ElementsAre("", "rename, then rename: 1,234"));
  EXPECT_THAT(page.all("h4", "title"), ElementsAre("", "rename, then drop_last: 40"));
  EXPECT_EQ(page.all("h0").size(), 1 + 6);
}

TEST(ReportPage, AveragesABurstyRateAndKeepsThePeakOfMemory) {
  CampaignReport report;
  for (uint64_t second = 1; second <= 240; ++second) {
    report.timeline.push_back(
        {static_cast<double>(second), 0, second / 4 * 40, (second == 2 ? 99U : 8U) << 20U});
  }
  const std::vector<std::string> spans = XmlDocument(html_report(report)).all("rect");
  ASSERT_EQ(spans.size(), 2 * 60);
  EXPECT_THAT(std::vector(spans.begin(), spans.begin() + 60),
              testing::Each(testing::EndsWith(": 10 cases per second")));
  EXPECT_EQ(spans[60], "4 s: 99 MiB resident");
}

TEST(ReportPage, StaysSmallWhateverTheKernels) {
  CampaignReport report = report_with_a_finding();
  Finding& finding = report.findings[0].finding;
  for (int line = 0; line < 20000; ++line) {
    finding.kernel += fmt::format("A[{}] = 1\n", line);
    finding.results[0] += fmt::format("B[{}] = 2\n", line);
  }
  finding.results[1] = finding.detail = std::string(1U << 20U, 'x');
  const std::string page = html_report(report);
  EXPECT_LT(page.size(), 150000);
  EXPECT_THAT(page, HasSubstr("B[19999] = 2"));
}

std::string unified_diff(std::string_view before, std::string_view after) {
  const std::vector<DiffLine> lines = diff_lines(before, after);
  std::string text;
  for (size_t index = 0; index < lines.size(); ++index) {
    text += " -+"[static_cast<size_t>(lines[index].edit)];
    for (const LinePart& part : changed_parts(lines, index)) {
      text += part.changed ? fmt::format("«{}»", part.text) : std::string(part.text);
    }
    text += '\n';
  }
  return text;
}

TEST(ReportDiff, IgnoresIndentationAndPairsSimilarLines) {
  EXPECT_EQ(unified_diff("A[i] = B[i]\nC = 0\n", "if N > 1 {\n  A[i] = B[i + 1]\n  C = 0\n}\n"),
            "-A[i] = B[i]\n+if N > 1 {\n+  A[i] = B[i «+ 1»]\n   C = 0\n+}\n");
}

TEST(ReportDiff, AddsANewBlockAfterTheEndOfTheOldOne) {
  EXPECT_THAT(unified_diff("a {\nx\n}\n", "b {\nx\n}\nc {\ny\n}\n"), HasSubstr(" x\n }\n+c {\n+y\n+}\n"));
}

TEST(ReportDiff, HoldsEveryLineOfBothSidesInOrder) {
  Random random(1);
  const auto draw = [&] {
    std::string text;
    for (uint64_t left = random.below(12); left > 0; --left) text += fmt::format("x {}\n", random.below(4));
    return text;
  };
  for (int trial = 0; trial < 300; ++trial) {
    const std::string before = draw();
    const std::string after = draw();
    std::string old_side;
    std::string new_side;
    for (const DiffLine& line : diff_lines(before, after)) {
      if (line.edit != Edit::Added) old_side += fmt::format("{}\n", line.text);
      if (line.edit != Edit::Removed) new_side += fmt::format("{}\n", line.text);
    }
    ASSERT_EQ(old_side, before);
    ASSERT_EQ(new_side, after);
  }
}

TEST(ReportWording, RoundingNeverMisleads) {
  EXPECT_EQ(share_text(1, 100000), "<0.1%");
  EXPECT_EQ(share_text(99999, 100000), ">99.9%");
  EXPECT_EQ(duration_text(9.97), "10 s");
  EXPECT_EQ(duration_text(59.99), "1 min");
  EXPECT_EQ(duration_text(3900), "1 h 5 min");
  EXPECT_EQ(clipped("aé", 2), "a… (2 more bytes)");
}

TEST(ReportJunit, HasACaseForEachFindingAndStep) {
  const XmlDocument xml(junit_report(report_with_a_finding()));
  EXPECT_THAT(xml.all("testcase", "name"),
              ElementsAre("min-fired", "drop_last-wrong-result-bound", "rename", "drop_last", "fuse"));
  EXPECT_THAT(xml.all("failure", "type"), ElementsAre("wrong-result", "guilty-step"));
  EXPECT_THAT(xml.all("failure").at(0), HasSubstr("nestsmith replay out/one\n\nfor i in 0..N {"));
  EXPECT_THAT(xml.all("testsuite", "tests"), ElementsAre("5"));
  EXPECT_THAT(xml.all("testsuite", "failures"), ElementsAre("2"));
  EXPECT_THAT(xml.all("testsuite", "skipped"), ElementsAre("1"));
}

TEST(ReportJunit, FailsExactlyIfTheCampaignDoes) {
  CampaignReport report = report_with_a_finding();
  const auto failures = [&] { return XmlDocument(junit_report(report)).all("failure", "type"); };
  report.findings[0].finding.culprit = Culprit::Native;
  EXPECT_THAT(failures(), ElementsAre("wrong-result"));
  report = report_with_a_finding();
  report.findings[0].known = true;
  report.min_fired_percent = 50;
  EXPECT_THAT(failures(), IsEmpty());
  report.min_fired_percent = 50.5;
  EXPECT_THAT(failures(), ElementsAre("min-fired"));
  EXPECT_THAT(XmlDocument(junit_report({})).all("testsuite", "tests"), ElementsAre("1"));
}

}  // namespace
}  // namespace nestsmith::fuzz::report
