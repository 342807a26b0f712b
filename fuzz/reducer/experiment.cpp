#include <nestsmith/fuzz/process.h>
#include <nestsmith/fuzz/reducer/edits.h>
#include <nestsmith/fuzz/reducer/experiment.h>
#include <nestsmith/fuzz/replay.h>
#include <nestsmith/ir/text/print.h>

namespace nestsmith::fuzz {

std::string answer_of(const std::function<std::string()>& question, const Limits& limits) {
  Child child([&](const Child::Send& send) {
    limit_memory(limits.memory_bytes);
    set_deadline(limits.hang_seconds);
    try {
      send(question());
    } catch (const std::exception&) {
      send("");
    }
  });
  std::string answer;
  while (child.receive([&](std::string_view message) { answer = message; })) {
  }
  return answer;
}

bool fails_with(Finding finding, const Kernel& kernel, const SearchPlan& plan) {
  finding.kernel = to_string(kernel);
  finding.trial.limits = plan.limits;
  return replay(finding, *plan.steps).has_value();
}

Kernel with_fewer_marks(const Kernel& kernel, const std::function<Marks(Marks)>& keep) {
  return kernel.with_body(map_statements(kernel->body, [&](const Stmt& stmt) -> Block {
    const auto* loop = stmt.as<Loop>();
    return {loop == nullptr ? stmt
                            : statement(Loop{loop->var, loop->lo, loop->hi, loop->body, keep(loop->marks)})};
  }));
}

}  // namespace nestsmith::fuzz
