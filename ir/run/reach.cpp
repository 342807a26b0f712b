#include <nestsmith/ir/run/reach.h>
#include <nestsmith/ir/traverse.h>

#include <cmath>

namespace nestsmith {
namespace {

constexpr size_t unit = 0;  // the quantity that is always 1
// Stands for "any value", yet leaves sums of harm exact.
constexpr double far = 0x1p36;
constexpr size_t facts_tried = 8;
constexpr size_t longest_form = 8;

template <class Form>
Form plus_multiple(Form sum, const Form& other, double factor) {
  for (const auto& [quantity, coefficient] : other) {
    sum[quantity] += coefficient * factor;
    if (sum[quantity] == 0) sum.erase(quantity);
  }
  return sum;
}

ValueRange spanning(std::initializer_list<double> values) {
  return {std::clamp(std::min(values), -far, far), std::clamp(std::max(values), -far, far)};
}

ValueRange product_range(ValueRange a, ValueRange b) {
  return spanning({a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi});
}

ValueRange rounded(ValueRange a, double (*round)(double)) { return {round(a.lo), round(a.hi)}; }

ValueRange quotient_range(ValueRange a, ValueRange b, Type type) {
  if (b.lo <= 0 && b.hi >= 0) {
    return is_float(type) ? ValueRange{-far, far}
                          : spanning({0, a.lo, a.hi, b.lo < 0 ? -a.lo : 0, b.lo < 0 ? -a.hi : 0});
  }
  const ValueRange exact = spanning({a.lo / b.lo, a.lo / b.hi, a.hi / b.lo, a.hi / b.hi});
  return is_float(type) ? exact : rounded(exact, std::floor);
}

ValueRange bits_range(Op op, ValueRange a, ValueRange b) {
  if (op == Op::BitAnd && (a.lo >= 0 || b.lo >= 0)) {
    return {0, std::min(a.lo >= 0 ? a.hi : far, b.lo >= 0 ? b.hi : far)};
  }
  if (a.lo < 0 || b.lo < 0) return {-far, far};
  return {0, std::exp2(std::ceil(std::log2(std::max(a.hi, b.hi) + 1))) - 1};
}

ValueRange shift_range(Op op, Type type, ValueRange a, ValueRange b) {
  const int width = 8 * bytes_of(type);
  if (b.lo < 0 || b.hi >= width) b = {0, width - 1.0};
  if (op == Op::UShr && a.lo < 0) return spanning({0, std::exp2(width - b.lo) - 1});
  const double sign = op == Op::Shl ? 1 : -1;
  return rounded(product_range(a, {std::exp2(sign * b.lo), std::exp2(sign * b.hi)}), std::floor);
}

// `type` is that of the result. The operands of a Select are its two arms.
ValueRange operation_range(Op op, Type type, ValueRange a, ValueRange b) {
  if (type == Type::Bool) return {0, 1};
  switch (op) {
    case Op::Add: return spanning({a.lo + b.lo, a.hi + b.hi});
    case Op::Sub: return spanning({a.lo - b.hi, a.hi - b.lo});
    case Op::Mul: return product_range(a, b);
    case Op::Div: return quotient_range(a, b, type);
    case Op::Mod: return {std::min(b.lo + 1, 0.0), std::max(b.hi - 1, 0.0)};
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor: return bits_range(op, a, b);
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: return shift_range(op, type, a, b);
    case Op::Select: return spanning({a.lo, a.hi, b.lo, b.hi});
    case Op::BitNot: return {-a.hi - 1, -a.lo - 1};
    case Op::Cast: return is_float(type) ? a : rounded(a, std::trunc);
    case Op::Min: return {std::min(a.lo, b.lo), std::min(a.hi, b.hi)};
    case Op::Max: return {std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
    case Op::Abs: return {std::max({a.lo, -a.hi, 0.0}), std::max(-a.lo, a.hi)};
    case Op::Floor: return rounded(a, std::floor);
    case Op::Sin:
    case Op::Cos:
    case Op::Tanh: return {-1, 1};
    default: return {-far, far};
  }
}

// Calls `visit` with each variable and buffer whose value `expr` may pass on. Conditions only choose.
template <class Visit>
void for_each_source(const Expr& expr, const Visit& visit) {
  if (expr.type() == Type::Bool) return;
  if (const auto* read = expr.as<Load>()) return visit(read->buffer);
  if (const auto* var = expr.as<Var>()) return visit(var->name);
  for_each_child(expr, [&](const Expr& child) { for_each_source(child, visit); });
}

}  // namespace

Reach::Reach(const Kernel& kernel) : kernel_(kernel) {
  find_steering();
  if (std::ranges::none_of(kernel->arguments, [&](const Buffer& argument) { return steers(argument.name); }))
    return;
  add({.range = {1, 1}});
  for (const Size& size : kernel->sizes) {
    variables_[size.name] = {{unit, size.value}};
    largest_extent_ = std::max(largest_extent_, static_cast<double>(size.value));
  }
  for (const Buffer& argument : kernel->arguments)
    homes_.emplace(argument.name, Home{homes_.size(), &argument, 0});
  scan(kernel->body);
}

void Reach::find_steering() {
  std::unordered_multimap<Name, const Expr*> definitions;
  std::vector<Name> unvisited;
  uint64_t lets = 0;
  const auto steer = [&](const Expr& expr) {
    if (!expr->has_load && (expr->mentions & lets) == 0) return;
    for_each_source(expr, [&](Name name) {
      if (steering_.insert(name).second) unvisited.push_back(name);
    });
  };
  const auto steer_loads = [&](const Expr& node) {
    if (const auto* read = node.as<Load>()) std::ranges::for_each(read->indices, steer);
  };
  for_each_stmt(kernel_->body, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const Expr& expr) {
      if (expr->has_load) for_each_node(expr, steer_loads);
    });
    if (stmt.as<Loop>() != nullptr) for_each_expr(stmt, steer);
    if (const auto* store = stmt.as<Store>()) {
      std::ranges::for_each(store->indices, steer);
      definitions.emplace(store->buffer, &store->value);
    } else if (const auto* let = stmt.as<Let>()) {
      lets |= let->name.bit();
      definitions.emplace(let->name, &let->value);
    }
  });
  while (!unvisited.empty()) {
    const auto [first, last] = definitions.equal_range(unvisited.back());
    unvisited.pop_back();
    std::for_each(first, last, [&](const auto& definition) { steer(*definition.second); });
  }
}

void Reach::scan(const Block& block) {
  for (const Stmt& stmt : block) {
    for_each_expr(stmt, [&](const Expr& expr) { scan_loads(expr); });
    std::visit(
        Overloaded{
            [&](const Loop& loop) { scan_loop(loop); },
            [&](const Store& store) { scan_store(store); },
            [&](const Let& let) { variables_[let.name] = form_of(let.value); },
            [&](const Buffer& tmp) { homes_.emplace(tmp.name, Home{homes_.size(), &tmp, loops_.size()}); },
            [&](const If& branch) {
              given(branch.condition, true, [&] { scan(branch.then_body); });
              given(branch.condition, false, [&] { scan(branch.else_body); });
            },
        },
        stmt->kind);
  }
}

void Reach::scan_loop(const Loop& loop) {
  const Form first = form_of(loop.lo);
  const Form last = plus_multiple(form_of(loop.hi), {{unit, 1}}, -1);
  const size_t counter = add({.kind = Quantity::Kind::Counter, .operands = {bounded(first), bounded(last)}});
  const Form& var = variables_[loop.var] = {{counter, 1}};
  facts_.push_back(plus_multiple(var, first, -1));
  facts_.push_back(plus_multiple(last, var, -1));
  loops_.emplace_back(loop.var, counter);
  scan(loop.body);
  loops_.pop_back();
  facts_.resize(facts_.size() - 2);
}

void Reach::scan_store(const Store& store) {
  scan_subscripts(store.buffer, store.indices);
  if (!steers(store.buffer)) return;
  const Home& home = homes_.at(store.buffer);
  Quantity write{.kind = Quantity::Kind::Store,
                 .op = store.update.value_or(Op::Select),
                 .type = store.value.type(),
                 .buffer = home.index,
                 .operands = {bounded(form_of(store.value))}};
  for (const auto& loop : std::span(loops_).subspan(home.loop_depth)) {
    const auto moves = [&](const Expr& index) { return index->pure() && mentions(index, loop.first); };
    if (std::ranges::none_of(store.indices, moves)) write.repeats.push_back(loop.second);
  }
  add(std::move(write));
  cells_read_.clear();
  stores_steer_ = true;
}

void Reach::scan_loads(const Expr& expr) {
  if (!expr->has_load) return;
  const auto* apply = expr.as<Apply>();
  if (apply != nullptr && (apply->op == Op::Select || apply->op == Op::And || apply->op == Op::Or)) {
    scan_loads(apply->args[0]);
    given(apply->args[0], apply->op != Op::Or, [&] { scan_loads(apply->args[1]); });
    if (apply->op == Op::Select) given(apply->args[0], false, [&] { scan_loads(apply->args[2]); });
    return;
  }
  for_each_child(expr, [&](const Expr& child) { scan_loads(child); });
  if (const auto* read = expr.as<Load>()) scan_subscripts(read->buffer, read->indices);
}

void Reach::scan_subscripts(Name buffer, const Exprs& indices) {
  for (size_t d = 0; d < indices.size(); ++d) {
    const auto extent = static_cast<double>(value_at_sizes(*kernel_, homes_.at(buffer).buffer->dims[d]));
    largest_extent_ = std::max(largest_extent_, extent);
    const Form index = form_of(indices[d]);
    if (depends_on_data(index))
      add({.kind = Quantity::Kind::Subscript, .extent = extent, .operands = {bounded(index)}});
  }
}

template <class Work>
void Reach::given(const Expr& condition, bool holds, const Work& work) {
  const size_t known = facts_.size();
  assume(condition, holds);
  work();
  facts_.resize(known);
}

void Reach::assume(const Expr& condition, bool holds) {
  const auto* test = condition.as<Apply>();
  if (test == nullptr) return;
  if (test->op == Op::Not) return assume(test->args[0], !holds);
  if (test->op == (holds ? Op::And : Op::Or)) {
    for (const Expr& part : test->args) assume(part, holds);
  }
  if (test->op < Op::Lt || test->op > Op::Ge || !is_integer(test->args[0].type())) return;
  const bool left_is_greater = (test->op == Op::Gt || test->op == Op::Ge) == holds;
  const bool strictly = (test->op == Op::Lt || test->op == Op::Gt) == holds;
  const Form greater = form_of(test->args[left_is_greater ? 0 : 1]);
  const Form gap = plus_multiple(greater, form_of(test->args[left_is_greater ? 1 : 0]), -1);
  facts_.push_back(plus_multiple(gap, {{unit, 1}}, strictly ? -1 : 0));
}

// A long sum becomes one quantity, so that a chain of lets takes linear time.
Reach::Form Reach::form_of(const Expr& expr) {
  Form form = expanded(expr);
  if (form.size() <= longest_form) return form;
  return {{add({.kind = Quantity::Kind::Operation, .op = Op::Select, .operands = {bounded(form)}}), 1}};
}

Reach::Form Reach::expanded(const Expr& expr) {
  if (const auto* literal = expr.as<Const>()) {
    const auto value = convert(literal->value, expr.type(), Type::F64).as<double>();
    return {{unit, std::isnan(value) ? 0 : std::clamp(value, -far, far)}};
  }
  if (const auto* var = expr.as<Var>()) return variables_.at(var->name);
  if (const auto* sum = expr.as<Linear>()) {
    Form form{{unit, sum->constant}};
    for (const Term& term : sum->terms) {
      form = plus_multiple(std::move(form), form_of(term.atom), static_cast<double>(term.factor));
    }
    return form;
  }
  const auto* apply = expr.as<Apply>();
  if (apply == nullptr) return atom(expr);
  const Exprs& args = apply->args;
  if (apply->op == Op::Cast && is_integer(args[0].type())) return form_of(args[0]);
  if (apply->op == Op::Neg) return plus_multiple({}, form_of(args[0]), -1);
  if (apply->op != Op::Add && apply->op != Op::Sub) return atom(expr);
  const Form left = form_of(args[0]);
  return plus_multiple(left, form_of(args[1]), apply->op == Op::Add ? 1 : -1);
}

Reach::Form Reach::atom(const Expr& expr) {
  if (const auto* read = expr.as<Load>()) {
    const auto [entry, is_new] = cells_read_.try_emplace(expr->hash, quantities_.size());
    if (is_new) add({.kind = Quantity::Kind::Cell, .buffer = homes_.at(read->buffer).index});
    return {{entry->second, 1}};
  }
  Quantity result{.kind = Quantity::Kind::Operation, .op = Op::Select, .type = expr.type()};
  const Exprs& args = *operand_list(expr);
  if (const auto* apply = expr.as<Apply>()) result.op = apply->op;
  if (operands_of(expr, Op::Select) != nullptr) {
    given(args[0], true, [&] { result.operands.push_back(bounded(form_of(args[1]))); });
    given(args[0], false, [&] { result.operands.push_back(bounded(form_of(args[2]))); });
  } else {
    // A function is guessed to give a value like its first and last arguments.
    for (const Expr& arg : args) result.operands.push_back(bounded(form_of(arg)));
  }
  return {{add(std::move(result)), 1}};
}

// Taking a fact from a form leaves a lower bound, and adding one an upper bound. It helps if a term cancels.
Reach::Quantity::Operand Reach::bounded(const Form& form) const {
  Quantity::Operand result{{form}, {form}};
  for (const Form& fact : std::span(facts_).last(std::min(facts_.size(), facts_tried))) {
    for (const auto& [quantity, coefficient] : fact) {
      const auto term = form.find(quantity);
      if (quantity == unit || term == form.end()) continue;
      const double factor = -term->second / coefficient;
      (factor < 0 ? result.lower : result.upper).push_back(plus_multiple(form, fact, factor));
    }
  }
  return result;
}

bool Reach::depends_on_data(const Form& form) const {
  return std::ranges::any_of(form, [&](const auto& term) { return quantities_[term.first].from_data; });
}

size_t Reach::add(Quantity quantity) {
  quantity.from_data = quantity.kind == Quantity::Kind::Cell;
  for (const auto& operand : quantity.operands) quantity.from_data |= depends_on_data(operand.lower[0]);
  quantities_.push_back(std::move(quantity));
  return quantities_.size() - 1;
}

ValueRange Reach::range_of(const Form& form) const {
  ValueRange sum;
  for (const auto& [quantity, coefficient] : form) {
    const ValueRange term = product_range(quantities_[quantity].range, {coefficient, coefficient});
    sum = {sum.lo + term.lo, sum.hi + term.hi};
  }
  return sum;
}

ValueRange Reach::range_of(const Quantity::Operand& operand) const {
  ValueRange range{-far, far};
  for (const Form& form : operand.lower) range.lo = std::max(range.lo, range_of(form).lo);
  for (const Form& form : operand.upper) range.hi = std::min(range.hi, range_of(form).hi);
  return range;
}

// Gives the harm.
double Reach::evaluate(Quantity& quantity) {
  const bool has_operands = !quantity.operands.empty();
  ValueRange a = has_operands ? range_of(quantity.operands.front()) : ValueRange{};
  const ValueRange b = quantity.operands.size() > 1 ? range_of(quantity.operands.back()) : a;
  std::optional<ValueRange>& content = contents_[quantity.buffer];
  switch (quantity.kind) {
    case Quantity::Kind::Fixed: break;
    case Quantity::Kind::Cell: quantity.range = content.value_or(ValueRange{}); break;
    case Quantity::Kind::Operation: quantity.range = operation_range(quantity.op, quantity.type, a, b); break;
    case Quantity::Kind::Subscript: return std::max(-a.lo, 0.0) + std::max(a.hi + 1 - quantity.extent, 0.0);
    case Quantity::Kind::Counter:
      quantity.range = {a.lo, std::max(a.lo, b.hi)};
      return quantity.from_data ? std::max(b.hi + 1 - a.lo - std::max(largest_extent_, 16.0), 0.0) : 0;
    case Quantity::Kind::Store:
      if (quantity.op == Op::Add || quantity.op == Op::Sub) {
        for (const size_t counter : quantity.repeats) {
          a = product_range(a, {0, quantities_[counter].range.hi - quantities_[counter].range.lo + 1});
        }
      }
      const ValueRange before = content.value_or(a);
      content = operation_range(Op::Select, quantity.type, before,
                                operation_range(quantity.op, quantity.type, before, a));
  }
  return 0;
}

double Reach::harm(std::span<const ValueRange> arguments) {
  contents_.assign(homes_.size(), std::nullopt);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Buffer& argument = kernel_->arguments[i];
    if (argument.role == Role::Out) continue;
    const bool open_above = is_float(argument.type) && arguments[i].lo < arguments[i].hi;
    contents_[i] = ValueRange{arguments[i].lo, arguments[i].hi - (open_above ? 0x1p-24 : 0)};
  }
  // In a loop, a load may see what a later statement stored: one more round of plain stores passes that on.
  if (stores_steer_) {
    for (Quantity& quantity : quantities_) {
      if (quantity.kind != Quantity::Kind::Store || quantity.op == Op::Select) evaluate(quantity);
    }
  }
  double total = 0;
  for (Quantity& quantity : quantities_) total += evaluate(quantity);
  return total;
}

}  // namespace nestsmith
