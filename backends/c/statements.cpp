#include <nestsmith/backends/c/statements.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::c {

std::string parameter_list(const std::vector<std::string>& parameters) {
  const std::string one_line = fmt::to_string(fmt::join(parameters, ", "));
  if (one_line.size() > 80) return fmt::format("\n    {}", fmt::join(parameters, ",\n    "));
  return parameters.empty() ? "void" : one_line;
}

StatementWriter::StatementWriter(Prelude& prelude, const Kernel& kernel, const std::string& function,
                                 bool count_depth)
    : ExpressionWriter(prelude),
      kernel_(kernel),
      function_(function),
      functions_(kernel, fmt::format("ns_{}_", function), count_depth) {
  for (const Size& size : kernel->sizes) body_.reserve(size.name);
  for (const Buffer& argument : kernel->arguments) body_.reserve(argument.name);
  for_each_stmt(kernel->body, [&](const Stmt& stmt) {
    if (stmt.as<If>() == nullptr) body_.reserve(name_of(stmt));
  });
}

void StatementWriter::statements(const Block& block) {
  for (const Stmt& stmt : block) {
    stmt_ = stmt;
    const Scope before = *scope_;
    std::visit([this](const auto& kind) { statement(kind); }, stmt->kind);
    scope_ = before.after(stmt);
  }
}

void StatementWriter::declare(const Let& let) {
  const Text text = value(let.value);
  carriers_[let.name] = text.carrier;
  body_.line("const {} {} = {};", text.declared_type(), body_.name(let.name), text.code);
  body_.allow_unused(let.name);
}

void StatementWriter::statement(const Store& store) {
  const Text target = cell(store.buffer, store.indices, true);
  assign(store, target, value(store.value));
}

void StatementWriter::assign(const Store& store, const Text& target, Text result) {
  const Type type = scope_->buffer(store.buffer)->type;
  if (store.update) {
    const Op op = *store.update;
    const bool value_first = op == Op::Min || op == Op::Max;
    const Text updated = apply(prelude_, op, {value_first ? result : target, value_first ? target : result});
    if (updated.precedence == info(op).precedence && !value_first && !is_narrow(type)) {
      return body_.line("{} {}= {};", target.code, info(op).text, result.code);
    }
    result = updated;
  }
  if (result.code == target.code) return body_.line("(void){};", target.code);
  body_.line("{} = {};", target.code, is_narrow(type) ? c_cast(type, result).code : result.code);
}

void StatementWriter::open_loop(Name var, const Text& lo, const Text& hi) {
  body_.open(fmt::format("for (int64_t {0} = {1}; {0} < {2}; {0}++)", body_.name(var), lo.code, hi.code));
}

std::string StatementWriter::outside(const Text& subscript, const Text& extent) {
  const std::string above = apply(prelude_, Op::Ge, {subscript, extent}).code;
  return subscript.range.lo < 0
             ? fmt::format("{} || {}", apply(prelude_, Op::Lt, {subscript, index_literal(0)}).code, above)
             : above;
}

void StatementWriter::statement(const If& branch) {
  body_.open(fmt::format("if ({})", value(branch.condition).code));
  arms(branch);
}

void StatementWriter::arms(const If& branch) {
  const Scope around = *scope_;
  scope_ = around.given(branch.condition);
  statements(branch.then_body);
  scope_ = around.given(branch.condition, false);
  const If* chained = branch.else_body.size() == 1 ? branch.else_body[0].as<If>() : nullptr;
  if (chained == nullptr) {
    if (!branch.else_body.empty()) body_.reopen("else");
    statements(branch.else_body);
    return body_.close();
  }
  stmt_ = branch.else_body[0];
  std::string header;
  auto preparation = body_.capture([&] { header = fmt::format("if ({})", value(chained->condition).code); });
  if (preparation.empty()) {
    body_.reopen("else " + header);
    return arms(*chained);
  }
  body_.reopen("else");
  body_.place(std::move(preparation));
  body_.open(header);
  arms(*chained);
  body_.close();
}

Text StatementWriter::scalar(const std::string& variable, Type type, bool is_pointer) {
  Text text = Text::of(is_pointer ? '*' + variable : variable, type, 1);
  if (is_pointer) text.precedence = unary_precedence;
  return text;
}

Text StatementWriter::element(const std::string& array, Type type, const std::vector<Text>& subscripts) {
  Text text = Text::of(array, type);
  for (const Text& subscript : subscripts) {
    text.code += fmt::format("[{}]", subscript.code);
    text.depth = std::max(text.depth, subscript.depth + 1);
  }
  return text;
}

Text StatementWriter::row_major(const std::vector<Text>& subscripts, const std::vector<Text>& extents) {
  Text offset = subscripts[0];
  for (size_t d = 1; d < subscripts.size(); ++d) {
    offset = offset.code == "0" ? subscripts[d]
                                : infix(Op::Add, infix(Op::Mul, offset, extents[d]), subscripts[d]);
  }
  return offset;
}

}  // namespace nestsmith::c
