#include <nestsmith/env/cost/costs.h>
#include <nestsmith/env/observe/inst_count.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

// clang-format off
constexpr auto opcode_names = std::to_array<std::string_view>({
    "Add", "Sub", "Mul", "Div", "Mod", "BitAnd", "BitOr", "BitXor", "Shl", "Shr", "UShr",
    "Eq", "Ne", "Lt", "Le", "Gt", "Ge", "And", "Or", "Select", "Neg", "Not", "BitNot", "Cast",
    "Min", "Max", "Abs", "Floor", "Sqrt", "Fma", "Exp", "Log", "Pow", "Sin", "Cos", "Tanh",
});
// clang-format on
static_assert(opcode_names.size() == static_cast<size_t>(Op::Tanh) + 1);

constexpr auto total_names = std::to_array<std::string_view>({"TotalInsts", "TotalBlocks", "TotalFuncs"});
// In the order of the variants. An Apply counts under its operator.
constexpr auto statement_kinds = std::to_array<std::string_view>({"Loop", "If", "Store", "Let", "Tmp"});
constexpr auto expression_kinds =
    std::to_array<std::string_view>({"Const", "Var", "Load", "Call", "IndexSum"});
constexpr size_t first_statement_kind = total_names.size();
constexpr size_t first_expression_kind = first_statement_kind + statement_kinds.size();
constexpr size_t first_opcode = first_expression_kind + expression_kinds.size();

size_t place_in_inst_count(const Expr& expr) {
  return std::visit(
      Overloaded{[](const Const&) { return first_expression_kind; },
                 [](const Var&) { return first_expression_kind + 1; },
                 [](const Load&) { return first_expression_kind + 2; },
                 [](const Call&) { return first_expression_kind + 3; },
                 [](const Linear&) { return first_expression_kind + 4; },
                 [](const Apply& apply) { return first_opcode + static_cast<size_t>(apply.op); }},
      expr->kind);
}

}  // namespace

std::string_view opcode_name(Op op) { return opcode_names[static_cast<size_t>(op)]; }

const std::vector<std::string>& inst_count_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const auto part : std::initializer_list<std::span<const std::string_view>>{
             total_names, statement_kinds, expression_kinds, opcode_names}) {
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }();
  return names;
}

std::vector<int64_t> inst_count(const Kernel& kernel) {
  std::vector<int64_t> counts(first_opcode + opcode_names.size());
  const auto count_nodes = [&](const Expr& expr) {
    for_each_node(expr, [&](const Expr& node) { ++counts[place_in_inst_count(node)]; });
  };
  const int64_t functions = 1 + std::ssize(kernel->functions);
  int64_t blocks = functions;
  for_each_stmt(kernel->body, [&](const Stmt& stmt) {
    ++counts[first_statement_kind + stmt->kind.index()];
    for_each_expr(stmt, count_nodes);
    for_each_block(stmt, [&](const Block& block) { blocks += block.empty() ? 0 : 1; });
  });
  for (const Function& function : kernel->functions) count_nodes(function.body);
  counts[0] = ir_instruction_count(kernel);
  counts[1] = blocks;
  counts[2] = functions;
  return counts;
}

}  // namespace nestsmith
