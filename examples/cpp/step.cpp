// Fuzzes a step that runs a loop backwards. Its fault: it does not look at the dependences.

#include <nestsmith/fuzz/campaign.h>
#include <nestsmith/fuzz/targets/function_step.h>
#include <nestsmith/ir/traverse.h>

#include <iostream>

using namespace nestsmith;

int main() {
  fuzz::CasePlan plan;
  plan.add_step(fuzz::loop_step("backwards", [](Loop loop) {
    loop.body = substitute(loop.body, loop.var, loop.lo + loop.hi - variable(loop.var) - 1);
    return Block{statement(loop)};
  }));
  const fuzz::CampaignReport report = fuzz::run_campaign(plan, {.cases = 1000, .max_findings = 3});
  for (const fuzz::FindingGroup& group : report.findings) std::cout << group.finding.describe() << '\n';
  return report.passed() ? 0 : 1;
}
