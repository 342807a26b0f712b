// What is marked `noinline` stays out of the frames that recurse, of which there may be thousands.

#include <nestsmith/ir/text/expr_parser.h>
#include <nestsmith/ir/text/print.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace nestsmith {
namespace {

const OpInfo* find_op(std::string_view text, bool (*wanted)(const OpInfo&)) {
  const auto ops = all_ops();
  const auto found =
      std::ranges::find_if(ops, [&](const OpInfo& op) { return wanted(op) && op.text == text; });
  return found == ops.end() ? nullptr : &*found;
}

bool is_infix(const OpInfo& op) { return op.arity == 2 && op.precedence < unary_precedence; }
bool is_prefix(const OpInfo& op) { return op.precedence == unary_precedence; }
bool is_called(const OpInfo& op) { return is_builtin_function(op.op); }

template <class T, class... Base>
T read_number(const Token& token, std::string_view digits, Type type, Base... base) {
  T value{};
  if (std::from_chars(digits.begin(), digits.end(), value, base...).ec != std::errc()) {
    throw Error(fmt::format("{} is out of range for {}", token.description(), name_of(type)), token.where);
  }
  return value;
}

Expr literal_of(const Token& token, bool negative, Type type) {
  const auto with_sign = [&](const Expr& magnitude) { return negative ? -magnitude : magnitude; };
  if (type == Type::Bool || (is_integer(type) && token.kind != Token::Kind::Integer)) {
    throw Error(fmt::format("{} cannot be {}", token.description(), name_of(type)), token.where);
  }
  if (token.text.starts_with("0x") || token.text.starts_with("0X")) {
    const auto bits = read_number<uint64_t>(token, token.text.substr(2), type, 16);
    return with_sign(integer(static_cast<int64_t>(bits), type));
  }
  if (type == Type::F32)
    return with_sign(constant(type, Scalar::of(read_number<float>(token, token.text, type))));
  if (type == Type::F64) return with_sign(real(read_number<double>(token, token.text, type)));
  const std::string digits = (negative ? "-" : "") + std::string(token.text);
  return integer(type == Type::I32 ? read_number<int32_t>(token, digits, type)
                                   : read_number<int64_t>(token, digits, type),
                 type);
}

[[gnu::noinline]] void check_arity(const Token& name, size_t wanted, size_t given) {
  if (given == wanted) return;
  throw Error(fmt::format("{} takes {} argument{}, not {}", name.text, wanted, wanted == 1 ? "" : "s", given),
              name.where);
}

[[noreturn, gnu::noinline]] void fail_on_rank(const Token& name, const Buffer& buffer, size_t given,
                                              bool more_brackets) {
  throw Error(
      fmt::format("{} is declared as {}, so it takes {} subscript{}, not {}{}", name.text,
                  cell_text(buffer.name, buffer.dims), buffer.dims.size(), buffer.dims.size() == 1 ? "" : "s",
                  given, more_brackets ? "; write them between commas in one pair of brackets" : ""),
      name.where);
}

[[gnu::noinline]] const Signature& signature_of(const Token& name, const Symbols& symbols) {
  if (const auto found = symbols.functions.find(name.text); found != symbols.functions.end())
    return found->second;
  std::vector<std::string_view> known(type_names.begin(), type_names.end());
  for (const auto& function : symbols.functions) known.push_back(function.first);
  for (const OpInfo& op : all_ops()) known.push_back(op.text);
  std::ranges::sort(known);
  const bool array = symbols.find(name.text) != nullptr;
  throw Error("unknown function " + name.description() +
                  (array ? "; subscripts go in square brackets" : suggestion(name.text, known)),
              name.where);
}

}  // namespace

// Either typed, or a literal, or an operator whose operands are still without a type.
struct ExprParser::Operand {
  const Token* token;
  Expr typed;
  Op op = Op::Cast;
  std::vector<Operand> args;
  bool negative = false;  // of a literal
  bool needs_float = false;
  int depth = 1;

  [[nodiscard]] bool is_literal() const { return !typed && args.empty(); }
  [[nodiscard]] Type default_type() const { return needs_float ? Type::F64 : Type::I64; }

  [[nodiscard]] Expr resolve(Type type) const {
    if (typed) return typed;
    if (is_literal()) return literal_of(*token, negative, type);
    Exprs operands;
    operands.reserve(args.size());
    for (const Operand& arg : args) operands.push_back(arg.resolve(type));
    return located(token->where, [&] { return operation(op, std::move(operands)); });
  }

  [[nodiscard, gnu::noinline]] Expr resolve_exactly(Type type, std::string_view what, Location where) const {
    Expr result = resolve(type);
    if (result.type() == type) return result;
    const std::string fix =
        type == Type::Bool ? "compare it" : fmt::format("cast it with {}(...)", name_of(type));
    throw Error(
        fmt::format("{} needs {}, but this is {}; {}", what, name_of(type), name_of(result.type()), fix),
        where);
  }

  // The result takes the place of `first`.
  template <class... Rest>
  [[gnu::noinline]] static void combine(const Token& token, Op op, Operand& first, Rest&&... rest) {
    std::vector<Operand> args;
    args.reserve(1 + sizeof...(rest));
    args.push_back(std::move(first));
    (args.push_back(std::forward<Rest>(rest)), ...);
    first = combine_all(token, op, std::move(args));
  }

  static Operand combine_all(const Token& token, Op op, std::vector<Operand> args) {
    Operand result{&token, {}, op, std::move(args)};
    std::optional<Type> type;
    result.needs_float = info(op).operands == Operands::Float;
    for (Operand& arg : result.args) {
      if (op == Op::Select && &arg == result.args.data()) {
        arg = {arg.token, arg.resolve(Type::Bool)};
      } else if (arg.typed && !type) {
        type = arg.typed.type();
      }
      result.needs_float |= arg.needs_float;
      result.depth = std::max(result.depth, arg.depth + 1);
    }
    located(token.where, [&] { check_expression_depth(result.depth); });
    if (!type && !is_comparison(op)) return result;
    return {&token, result.resolve(type.value_or(result.default_type()))};
  }
};

Expr ExprParser::value() {
  const Operand operand = expression();
  return operand.resolve(operand.default_type());
}

Expr ExprParser::value_of(Type type, std::string_view what) {
  const Location where = tokens_.peek().where;
  return expression().resolve_exactly(type, what, where);
}

Expr ExprParser::index() {
  return located(tokens_.peek().where, [&] { return as_index(value()); });
}

Exprs ExprParser::subscripts(const Token& name, const Buffer& buffer) {
  Exprs indices;
  if (tokens_.accept("[")) list_until("]", [&] { indices.push_back(index()); });
  if (indices.size() != buffer.dims.size()) fail_on_rank(name, buffer, indices.size(), tokens_.at("["));
  return indices;
}

// Each call or subscript is a level of the tree, and takes far more stack than an operator.
template <class Item>
void ExprParser::list_until(std::string_view closer, const Item& item) {
  check_depth(++lists_);
  tokens_.list_until(closer, item);
  --lists_;
}

void ExprParser::check_depth(int depth) const {
  located(tokens_.peek().where, [&] { check_expression_depth(depth); });
}

ExprParser::Operand ExprParser::expression(int lowest_precedence) {
  // Printed text can nest twice for one level of the tree, as in the sum `1 + 2 * x`.
  check_depth(++depth_ / 2);
  // Brackets are counted, and need no recursion.
  const Token* const openers = &tokens_.peek();
  int open = 0;
  while (tokens_.accept("(")) check_depth(++open);
  Operand left = unary();
  for (; open > 0; --open) {
    extend(left, 0);
    tokens_.close(openers[open - 1], ")");
  }
  extend(left, lowest_precedence);
  --depth_;
  return left;
}

[[gnu::noinline]] void ExprParser::extend(Operand& left, int lowest_precedence) {
  while (tokens_.peek().kind == Token::Kind::Symbol) {
    const OpInfo* op = find_op(tokens_.peek().text, is_infix);
    if (op == nullptr || op->precedence < lowest_precedence) break;
    const Token& token = tokens_.next();
    Operand::combine(token, op->op, left, expression(op->precedence + 1));
  }
  if (lowest_precedence <= select_precedence && tokens_.at("?")) {
    const Token& token = tokens_.next();
    Operand yes = expression();
    tokens_.expect(":");
    Operand::combine(token, Op::Select, left, std::move(yes), expression());
  }
}

ExprParser::Operand ExprParser::unary() {
  const bool symbol = tokens_.peek().kind == Token::Kind::Symbol;
  const OpInfo* op = symbol ? find_op(tokens_.peek().text, is_prefix) : nullptr;
  if (op == nullptr) return primary();
  const Token& token = tokens_.next();
  Operand operand = expression(unary_precedence);
  if (op->op == Op::Neg && operand.is_literal() && !operand.negative) {
    operand.negative = true;
  } else {
    Operand::combine(token, op->op, operand);
  }
  return operand;
}

ExprParser::Operand ExprParser::primary() {
  if (tokens_.peek().kind > Token::Kind::Real) tokens_.fail_expecting("an expression");
  const Token& token = tokens_.next();
  if (token.text == "true" || token.text == "false") return {&token, boolean(token.text == "true")};
  if (!token.is_word() || is_literal_word(token.text)) {
    return {.token = &token, .needs_float = token.kind != Token::Kind::Integer};
  }
  if (!tokens_.accept("(")) return {&token, named_value(token)};
  if (is_builtin_name(token.text)) return builtin_call(token);
  return {&token, user_call(token)};
}

[[gnu::noinline]] Expr ExprParser::named_value(const Token& name) {
  const Symbol& symbol = symbols_.resolve(name);
  if (symbol.kind == Symbol::Kind::Buffer) {
    const Buffer& buffer = symbol.buffer;
    return located(name.where, [&] { return load(buffer.name, buffer.type, subscripts(name, buffer)); });
  }
  if (tokens_.at("[")) throw Error(name.description() + " is not an array", name.where);
  return symbol.value;
}

[[gnu::noinline]] ExprParser::Operand ExprParser::builtin_call(const Token& name) {
  std::vector<Operand> args;
  list_until(")", [&] { args.push_back(expression()); });
  const OpInfo* op = find_op(name.text, is_called);
  check_arity(name, op != nullptr ? op->arity : 1, args.size());
  if (op != nullptr) return Operand::combine_all(name, op->op, std::move(args));

  // Only a float literal takes the cast's type, so that it is rounded once; f32(1 / 2) divides integers.
  const Type type = type_named(name.text).value_or(Type::I64);
  const Operand& arg = args[0];
  const Expr inner = arg.resolve(arg.is_literal() && is_float(type) ? type : arg.default_type());
  return {&name, located(name.where, [&] { return cast(type, inner); })};
}

[[gnu::noinline]] Expr ExprParser::user_call(const Token& name) {
  const Signature& signature = signature_of(name, symbols_);
  const std::vector<Parameter>& parameters = signature.parameters;
  Exprs args;
  list_until(")", [&] {
    if (args.size() >= parameters.size()) {
      args.push_back(value());
    } else {
      const Parameter& parameter = parameters[args.size()];
      args.push_back(value_of(parameter.type, fmt::format("parameter {} of {}", parameter.name, name.text)));
    }
  });
  check_arity(name, parameters.size(), args.size());
  return located(name.where, [&] { return call(Name(name.text), signature.result, std::move(args)); });
}

}  // namespace nestsmith
