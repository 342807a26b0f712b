// Runs a copy of the kernel that, before each access, appends its number, its subscripts and the loops'
// indices to one more argument.

#include <nestsmith/fuzz/reducer/access_log.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::fuzz {
namespace {

constexpr int64_t log_cells = 20000;
constexpr int64_t log_budget = 1000000;

class AccessLogger {
 public:
  std::vector<LoggedAccess> run(const Kernel& kernel, Arguments arguments) {
    KernelData data = *kernel;
    data.body = logging(kernel->body);
    // Then no cell is unwritten, which would end the run.
    for (const Buffer& tmp : tmps_) {
      data.arguments.push_back(tmp);
      arguments.emplace_back(tmp.type, shape_of(kernel, tmp));
    }
    for (Buffer& argument : data.arguments) argument.role = Role::InOut;
    data.arguments.push_back({log_, Type::I64, {integer(log_cells)}, Role::Out});
    data.arguments.push_back({used_, Type::I64, {}, Role::InOut});
    arguments.emplace_back(Type::I64, std::vector{log_cells});
    arguments.emplace_back(Type::I64, std::vector<int64_t>());
    std::ignore = interpret(Kernel(std::move(data)), pointers_to(arguments), {.budget = log_budget});
    return entries_in(
        arguments[arguments.size() - 2].view<int64_t>().first(arguments.back().view<int64_t>()[0]));
  }

 private:
  [[nodiscard]] std::vector<LoggedAccess> entries_in(std::span<const int64_t> numbers) const {
    std::vector<LoggedAccess> entries;
    for (auto next = numbers.begin(); next != numbers.end();) {
      LoggedAccess entry = places_[*next++];
      if (numbers.end() - next < std::ssize(entry.cell) + std::ssize(entry.iteration)) break;
      for (int64_t& subscript : entry.cell) subscript = *next++;
      for (Size& index : entry.iteration) index.value = *next++;
      entries.push_back(std::move(entry));
    }
    return entries;
  }

  void log(Block& code, const Stmt& stmt, Name buffer, const Exprs& indices, bool writes) {
    Exprs numbers = {integer(std::ssize(places_))};
    numbers.insert(numbers.end(), indices.begin(), indices.end());
    for (const Size& loop : loops_) numbers.push_back(variable(loop.name));
    places_.push_back({&stmt, &indices, buffer, writes, std::vector<int64_t>(indices.size()), loops_});
    for (const Expr& number : numbers) {
      code.push_back(statement(Store{log_, log_, {load(used_, Type::I64)}, number}));
      code.push_back(statement(Store{used_, used_, {}, integer(1), Op::Add}));
    }
  }

  void log_loads(Block& code, const Stmt& stmt, const Expr& expr) {
    if (!expr->has_load) return;
    if (const auto* apply = expr.as<Apply>(); apply != nullptr && is_lazy(apply->op)) {
      log_loads(code, stmt, apply->args[0]);
      If branch{apply->args[0]};
      log_loads(apply->op == Op::Or ? branch.else_body : branch.then_body, stmt, apply->args[1]);
      if (apply->op == Op::Select) log_loads(branch.else_body, stmt, apply->args[2]);
      code.push_back(statement(std::move(branch)));
      return;
    }
    for_each_child(expr, [&](const Expr& child) { log_loads(code, stmt, child); });
    if (const auto* read = expr.as<Load>()) log(code, stmt, read->buffer, read->indices, false);
  }

  Block logging(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) {
      for_each_expr(stmt, [&](const Expr& expr) { log_loads(code, stmt, expr); });
      if (const auto* store = stmt.as<Store>()) log(code, stmt, store->buffer, store->indices, true);
      if (const auto* loop = stmt.as<Loop>()) {
        loops_.push_back({loop->var});
        code.push_back(statement(Loop{loop->var, loop->lo, loop->hi, logging(loop->body)}));
        loops_.pop_back();
      } else if (const auto* tmp = stmt.as<Buffer>()) {
        tmps_.push_back(*tmp);
      } else {
        code.push_back(map_parts(stmt, {}, [&](const Block& inner) { return logging(inner); }));
      }
    }
    return code;
  }

  Name log_{"log__"};
  Name used_{"used__"};
  std::vector<Size> loops_;
  std::vector<Buffer> tmps_;
  std::vector<LoggedAccess> places_;
};

}  // namespace

std::vector<LoggedAccess> log_accesses(const Kernel& kernel, Arguments arguments) {
  return AccessLogger().run(kernel, std::move(arguments));
}

}  // namespace nestsmith::fuzz
