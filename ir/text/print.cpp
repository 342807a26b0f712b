#include <fmt/format.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>

#include <cmath>
#include <ostream>
#include <utility>

namespace nestsmith {
namespace {

// Would the parser have to ask the context for this expression's type?
bool takes_type_from_context(const Expr& expr) {
  if (expr.as<Const>() != nullptr) return true;
  const auto* apply = expr.as<Apply>();
  if (apply == nullptr || apply->op == Op::Cast) return false;
  return std::all_of(apply->args.begin() + (apply->op == Op::Select ? 1 : 0), apply->args.end(),
                     takes_type_from_context);
}

int precedence_of(const Expr& expr) {
  if (const auto* apply = expr.as<Apply>()) return info(apply->op).precedence;
  if (const auto* sum = expr.as<Linear>()) {
    if (sum->terms.size() > 1 || sum->constant != 0) return info(Op::Add).precedence;
    return sum->terms[0].factor == -1 ? unary_precedence : info(Op::Mul).precedence;
  }
  return call_precedence;
}

bool declares(const KernelData& kernel, Name name) {
  bool found =
      kernel.size(name) != nullptr || kernel.argument(name) != nullptr || kernel.function(name) != nullptr;
  for_each_stmt(kernel.body, [&](const Stmt& stmt) { found |= name_of(stmt) == name; });
  return found;
}

class Printer {
 public:
  std::string text;

  // Where the context gives no type, the first literal spells out one that is not the default.
  void untyped(const Expr& expr, int precedence = 0) {
    spell_type_ = (expr.type() == Type::I32 || expr.type() == Type::F32) && takes_type_from_context(expr);
    typed(expr, precedence);
  }

  void typed(const Expr& expr, int precedence = 0) {
    const bool bracketed = precedence_of(expr) < precedence;
    if (bracketed) text += '(';
    std::visit(Overloaded{[&](const Const& literal) { constant(expr.type(), literal.value); },
                          [&](const Var& var) { text += var.name.text(); },
                          [&](const Load& read) { cell(read.buffer, read.indices); },
                          [&](const Apply& apply) { application(apply, expr.type()); },
                          [&](const Call& callee) { invocation(callee.function.text(), callee.args); },
                          [&](const Linear& sum) { linear(sum); }},
               expr->kind);
    if (bracketed) text += ')';
  }

  void cell(Name buffer, const Exprs& indices) {
    text += buffer.text();
    subscripts(indices);
  }

  void statements(const Block& block) {
    for (const Stmt& stmt : block) {
      indent();
      std::visit([&](const auto& kind) { print(kind); }, stmt->kind);
      text += '\n';
    }
  }

  void kernel(const KernelData& kernel) {
    kernel_ = &kernel;
    for (const Function& each : kernel.functions) function(each);
    if (!kernel.functions.empty()) text += '\n';
    write("kernel {}(", kernel.name);
    between_commas(kernel.sizes, [&](const Size& size) { write("{} = {}", size.name, size.value); });
    text += kernel.relaxed ? ") relaxed" : ")";
    if (kernel.without.any()) text += " without";
    for (size_t stage = 0; stage < stage_names.size(); ++stage) {
      if (kernel.without[stage]) write(" {}", stage_names[stage]);
    }
    text += " {\n";
    depth_ = 1;
    for (const Expr& assumption : kernel.assumptions) write("  assume {}\n", assumption);
    for (const Buffer& argument : kernel.arguments) {
      indent();
      print(argument);
      text += '\n';
    }
    if (!kernel.arguments.empty() && !kernel.body.empty()) text += '\n';
    statements(kernel.body);
    text += "}\n";
  }

 private:
  template <class... Args>
  void write(fmt::format_string<const Args&...> format, const Args&... args) {
    fmt::format_to(std::back_inserter(text), format, args...);
  }

  template <class Items, class Print>
  void between_commas(const Items& items, const Print& print_item) {
    for (const auto& item : items) {
      if (&item != items.data()) text += ", ";
      print_item(item);
    }
  }

  void indent() { text.append(2 * depth_, ' '); }

  void constant(Type type, Scalar value) {
    if (std::exchange(spell_type_, false)) {
      write("{}({})", name_of(type), to_string(type, value));
    } else {
      text += to_string(type, value);
    }
  }

  // The parser widens an i32 subscript or bound again.
  void index(const Expr& expr) {
    const Exprs* widened = operands_of(expr, Op::Cast);
    untyped(widened != nullptr && widened->front().type() == Type::I32 ? widened->front() : expr);
  }

  void subscripts(const Exprs& indices) {
    if (indices.empty()) return;
    text += '[';
    between_commas(indices, [&](const Expr& each) { index(each); });
    text += ']';
  }

  void invocation(std::string_view function, const Exprs& args) {
    write("{}(", function);
    between_commas(args, [&](const Expr& arg) { typed(arg); });
    text += ')';
  }

  void application(const Apply& apply, Type type) {
    const OpInfo& op = info(apply.op);
    const Exprs& args = apply.args;
    if (op.op == Op::Cast) {
      write("{}(", name_of(type));
      untyped(args[0]);
      text += ')';
    } else if (is_builtin_function(op.op)) {
      invocation(op.text, args);
    } else if (op.op == Op::Select) {
      const bool spell_arm = std::exchange(spell_type_, false);
      typed(args[0], select_precedence + 1);
      spell_type_ = spell_arm;
      text += " ? ";
      typed(args[1], select_precedence + 1);
      text += " : ";
      typed(args[2], select_precedence);
    } else if (op.arity == 1) {
      text += op.text;
      typed(args[0], call_precedence);
    } else {
      if (is_comparison(op.op) && takes_type_from_context(args[1])) {
        untyped(args[0], op.precedence);
      } else {
        typed(args[0], op.precedence);
      }
      write(" {} ", op.text);
      typed(args[1], op.precedence + 1);
    }
  }

  void linear(const Linear& sum) {
    const bool constant_first = sum.terms[0].factor < 0 && sum.constant > 0;
    if (constant_first) write("{}", sum.constant);
    const int product = info(Op::Mul).precedence;
    for (const Term& term : sum.terms) {
      const bool leads = !constant_first && &term == sum.terms.data();
      if (!leads) text += term.factor < 0 ? " - " : " + ";
      if (leads && term.factor < 0) text += '-';
      if (std::abs(term.factor) != 1) write("{} * ", std::abs(term.factor));
      const bool bare = std::abs(term.factor) == 1 && !(leads && term.factor < 0);
      typed(term.atom, bare ? product : call_precedence);
    }
    if (!constant_first && sum.constant != 0)
      write(" {} {}", sum.constant < 0 ? '-' : '+', std::abs(sum.constant));
  }

  void function(const Function& function) {
    write("fn {}(", function.name);
    between_commas(function.parameters,
                   [&](const Parameter& p) { write("{}: {}", p.name, name_of(p.type)); });
    write(") -> {}{}{} = ", name_of(function.body.type()), function.movable ? " movable" : "",
          function.iterative ? " iterative" : "");
    typed(function.body);
    text += '\n';
  }

  void braced(const Block& block) {
    text += " {\n";
    ++depth_;
    statements(block);
    --depth_;
    indent();
    text += '}';
  }

  void print(const Loop& loop) {
    write("for {} in ", loop.var);
    index(loop.lo);
    text += "..";
    index(loop.hi);
    const Marks marks = loop.written_marks();
    if (marks.vector != 0) write(" vector {}", marks.vector);
    if (marks.parallel) text += " parallel";
    if (marks.independent) text += " independent";
    braced(loop.body);
  }

  void print(const If& branch) {
    constexpr auto openings = std::to_array<std::string_view>({"if ", "if likely ", "if unlikely "});
    text += openings[static_cast<size_t>(branch.likelihood)];
    const size_t start = text.size();
    typed(branch.condition);
    // `likely (a + b) > c` and `likely -a > c` would use the name, if there is one.
    if (branch.likelihood != Likelihood::Unknown && std::isalpha(text[start]) == 0 && hint_is_a_name()) {
      text.insert(start, "bool(").push_back(')');
    }
    braced(branch.then_body);
    if (branch.else_body.empty()) return;
    text += " else";
    if (const auto* chained = branch.else_body[0].as<If>();
        chained != nullptr && branch.else_body.size() == 1) {
      text += ' ';
      print(*chained);
    } else {
      braced(branch.else_body);
    }
  }

  void print(const Store& store) {
    if (store.label.text() != fmt::format("s{}", stores_++)) write("{}: ", store.label);
    cell(store.buffer, store.indices);
    write(" {}= ", store.update ? info(*store.update).text : "");
    typed(store.value);
  }

  void print(const Let& let) {
    // `let max = 1` would be a `max=` store to anything that is called `let`.
    const bool is_update = let.name.text() == "min" || let.name.text() == "max";
    write("let {}{}{} = ", let.name, is_update ? ": " : "", is_update ? name_of(let.value.type()) : "");
    untyped(let.value);
  }

  void print(const Buffer& buffer) {
    write("{} {}: {}", role_names[static_cast<size_t>(buffer.role)], buffer.name, name_of(buffer.type));
    subscripts(buffer.dims);
  }

  bool hint_is_a_name() {
    if (kernel_ == nullptr) return false;
    if (!hint_is_a_name_)
      hint_is_a_name_ = declares(*kernel_, Name("likely")) || declares(*kernel_, Name("unlikely"));
    return *hint_is_a_name_;
  }

  const KernelData* kernel_ = nullptr;
  std::optional<bool> hint_is_a_name_;
  size_t depth_ = 0;
  size_t stores_ = 0;
  bool spell_type_ = false;
};

template <class Float>
std::string float_text(Float value) {
  if (std::isnan(value)) return "nan";
  std::string text = fmt::format("{}", value);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

}  // namespace

std::string to_string(const Kernel& kernel) {
  Printer printer;
  printer.kernel(*kernel);
  return std::move(printer.text);
}

std::string to_string(const Block& block) {
  Printer printer;
  printer.statements(block);
  return std::move(printer.text);
}

std::string to_string(const Expr& expr) {
  Printer printer;
  printer.untyped(expr);
  return std::move(printer.text);
}

std::string to_string(Type type, Scalar value) {
  switch (type) {
    case Type::Bool: return value.bits != 0 ? "true" : "false";
    case Type::F32: return float_text(value.as<float>());
    case Type::F64: return float_text(value.as<double>());
    default: return std::to_string(value.as<int64_t>());
  }
}

std::string cell_text(Name buffer, const Exprs& indices) {
  Printer printer;
  printer.cell(buffer, indices);
  return std::move(printer.text);
}

std::ostream& operator<<(std::ostream& out, const Kernel& kernel) { return out << to_string(kernel); }
std::ostream& operator<<(std::ostream& out, const Expr& expr) { return out << to_string(expr); }

}  // namespace nestsmith
