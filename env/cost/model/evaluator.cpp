#include <nestsmith/env/cost/model/evaluator.h>
#include <nestsmith/ir/analysis/tail_calls.h>
#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::cost {
namespace {

// Later cells of an input repeat these.
constexpr int64_t seeded_cells = 1021;
// Past either, a call gives zero. The depth is of expressions, and bounds this process's stack.
constexpr int64_t most_nodes_in_calls = 200000;
constexpr int deepest_evaluation = 2000;

Sampled guess(Type type, uint64_t hash) {
  if (!is_float(type)) return {Scalar::of(hash % 100), Basis::Guess};
  return {convert(Scalar::of(static_cast<double>(hash % 2001) / 1000 - 1), Type::F64, type), Basis::Guess};
}

}  // namespace

Evaluator::Evaluator(const Kernel& kernel, const std::unordered_set<const void*>& branches, Profile& profile)
    : kernel_(kernel),
      branches_(branches),
      profile_(profile),
      inputs_(kernel->arguments.size()),
      shapes_(kernel->arguments.size()) {
  for (const Size& size : kernel->sizes) bind(size.name, {Scalar::of(size.value)});
  for (const Function& function : kernel->functions) {
    const auto loop = branches.contains(&function) ? tail_recursion_of(*kernel, function) : std::nullopt;
    functions_[function.name] = {&function, loop ? loop->goes_on : Expr()};
    functions_branch_ = functions_branch_ || loop || has_branch(function.body);
  }
}

bool Evaluator::is_branch(const Expr& expr) const {
  if (expr.as<Call>() != nullptr) return functions_branch_;
  const auto* apply = expr.as<Apply>();
  return apply != nullptr && is_lazy(apply->op) && branches_.contains(apply->args[0].operator->());
}

bool Evaluator::has_branch(const Expr& expr) const {
  bool found = false;
  if (!branches_.empty()) for_each_node(expr, [&](const Expr& node) { found = found || is_branch(node); });
  return found;
}

Sampled Evaluator::evaluate(const Expr& expr, double weight) {
  weight_ = weight;
  return value_of(expr);
}

bool Evaluator::decide(const Expr& condition, double weight) {
  const Sampled result = evaluate(condition, weight);
  count(condition.operator->(), result, weight);
  return result.value.bits != 0;
}

void Evaluator::count(const void* condition, Sampled result, double weight) {
  ConditionProfile& counts = profile_.conditions[condition];
  counts.reached += weight;
  counts.held += result.value.bits != 0 ? weight : 0;
  counts.guessed |= result.basis == Basis::Guess;
  counts.on_data |= result.on_data();
}

void Evaluator::finish() {
  for (size_t i = invocations_.size(); i-- > 0;) {
    const Invocation& invocation = invocations_[i];
    for (const auto& [condition, result] : invocation.decisions) count(condition, result, invocation.weight);
    for (const size_t callee : invocation.callees) invocations_[callee].weight += invocation.weight;
  }
}

Sampled Evaluator::value_of(const Expr& expr) {
  const auto sum_of_terms = [&](const Linear& sum) {
    Sampled total{Scalar::of(sum.constant)};
    for (const Term& term : sum.terms) {
      const Sampled atom = value_of(term.atom);
      total = {{total.value.bits + static_cast<uint64_t>(term.factor) * atom.value.bits},
               std::max(total.basis, atom.basis)};
    }
    return total;
  };
  return std::visit(Overloaded{[&](const Const& literal) { return Sampled{literal.value}; },
                               [&](const Var& var) { return variable(var.name); },
                               [&](const Load& load) { return cell(expr, load); },
                               [&](const Apply& apply) { return operation(expr, apply); },
                               [&](const Call& callee) { return call(callee); }, sum_of_terms},
                    expr->kind);
}

Sampled Evaluator::variable(Name name) {
  if (frame_.function == nullptr) return variables_[name];
  const std::vector<Parameter>& parameters = frame_.function->parameters;
  return frame_.arguments[std::ranges::find(parameters, name, &Parameter::name) - parameters.begin()];
}

const Tensor& Evaluator::first_cells_of(size_t argument) {
  std::optional<Tensor>& cells = inputs_[argument];
  if (cells) return *cells;
  const Buffer& buffer = kernel_->arguments[argument];
  // The search for ranges is slow, and floats seldom have one.
  const bool may_steer = is_integer(buffer.type);
  if (may_steer && !ranges_) ranges_ = input_ranges(kernel_);
  shapes_[argument] = shape_of(kernel_, buffer);
  cells.emplace(buffer.type, std::vector{std::clamp<int64_t>(cells_in(shapes_[argument]), 1, seeded_cells)});
  seed_argument(*cells, argument, may_steer ? (*ranges_)[argument] : std::nullopt, 0);
  return *cells;
}

const Buffer* Evaluator::original_of(Name temporary) {
  if (!copied_from_) {
    copied_from_.emplace();
    for_each_stmt(kernel_->body, [&](const Stmt& stmt) {
      const auto* store = stmt.as<Store>();
      const auto* source = store != nullptr && !store->update ? store->value.as<Load>() : nullptr;
      if (source == nullptr) return;
      const Name* further = copied_from_->find(source->buffer);
      const Name original = further != nullptr ? *further : source->buffer;
      (*copied_from_)[store->buffer] = original;
    });
  }
  const Name* name = copied_from_->find(temporary);
  const Buffer* original = name != nullptr ? kernel_->argument(*name) : nullptr;
  return original != nullptr && original->role != Role::Out ? original : nullptr;
}

Sampled Evaluator::cell(const Expr& expr, const Load& load) {
  const Buffer* buffer = kernel_->argument(load.buffer);
  profile_.guessed |= buffer == nullptr || buffer->role != Role::In;
  if (buffer == nullptr || buffer->role == Role::Out) {
    uint64_t hash = load.buffer.hash();
    for (const Expr& index : load.indices) hash = hash_combine(hash, value_of(index).value.bits);
    const Buffer* original = original_of(load.buffer);
    if (original == nullptr) return guess(expr.type(), hash);
    const Tensor& cells = first_cells_of(original - kernel_->arguments.data());
    return {cells.get(static_cast<int64_t>(hash_combine(hash, ++guesses_) % cells.cells())), Basis::Inputs};
  }
  const auto argument = static_cast<size_t>(buffer - kernel_->arguments.data());
  const Tensor& cells = first_cells_of(argument);
  uint64_t position = 0;
  for (size_t d = 0; d < load.indices.size(); ++d)
    position = position * shapes_[argument][d] + value_of(load.indices[d]).value.bits;
  return {cells.get(static_cast<int64_t>(position % cells.cells())),
          buffer->role == Role::In ? Basis::Inputs : Basis::Guess};
}

Sampled Evaluator::operation(const Expr& expr, const Apply& apply) {
  if (is_lazy(apply.op)) return choice(apply);
  std::array<Scalar, 3> operands;
  Basis basis = Basis::Indices;
  for (size_t i = 0; i < apply.args.size(); ++i) {
    const Sampled operand = value_of(apply.args[i]);
    operands[i] = operand.value;
    basis = std::max(basis, operand.basis);
  }
  // A guess has no scale, so which side is the greater is left to chance. Not so in a function, which must
  // end.
  if (basis == Basis::Guess && apply.op >= Op::Lt && apply.op <= Op::Ge && frame_.function == nullptr)
    return {Scalar::of(scramble(++guesses_) % 2), basis};
  const Type type = apply.args[0].type();
  if (apply.op == Op::Cast) return {convert(operands[0], type, expr.type()), basis};
  return {nestsmith::evaluate(apply.op, type, operands[0], operands[1], operands[2]), basis};
}

Sampled Evaluator::choice(const Apply& apply) {
  const Sampled test = value_of(apply.args[0]);
  if (const void* condition = apply.args[0].operator->(); branches_.contains(condition)) {
    if (frame_.invocation != nullptr) {
      frame_.invocation->decisions.emplace_back(condition, test);
      profile_.conditions[condition].recursive |= apply.args[1]->has_call || apply.args.back()->has_call;
    } else {
      count(condition, test, weight_);
    }
  }
  const bool holds = test.value.bits != 0;
  if (apply.op != Op::Select && holds == (apply.op == Op::Or)) return test;
  const Sampled arm = value_of(holds ? apply.args[1] : apply.args.back());
  return {arm.value, std::max(arm.basis, test.basis)};
}

Sampled Evaluator::call(const Call& call) {
  const Callee& callee = *functions_.find(call.function);
  const Function& function = *callee.function;
  std::vector<Sampled> arguments;
  arguments.reserve(call.args.size());
  uint64_t key = call.function.hash();
  for (const Expr& arg : call.args) {
    const Sampled& argument = arguments.emplace_back(value_of(arg));
    key = hash_combine(key + static_cast<uint64_t>(argument.basis), argument.value.bits);
  }
  auto known = known_calls_.find(key);
  if (known == known_calls_.end()) {
    if (nodes_in_calls_ > most_nodes_in_calls || depth_ + function.body->depth > deepest_evaluation) {
      profile_.cut_short = true;
      return {};
    }
    nodes_in_calls_ += function.body->size;
    Invocation invocation;
    const Frame caller = std::exchange(frame_, {&function, arguments, &invocation});
    depth_ += function.body->depth;
    if (callee.goes_on) {
      const Sampled goes_on = value_of(callee.goes_on);
      invocation.decisions.emplace_back(&function, goes_on);
      profile_.conditions[&function].recursive = true;
    }
    invocation.result = value_of(function.body);
    depth_ -= function.body->depth;
    frame_ = caller;
    known = known_calls_.insert_or_assign(key, invocations_.size()).first;
    invocations_.push_back(std::move(invocation));
  }
  if (frame_.invocation != nullptr) {
    frame_.invocation->callees.push_back(known->second);
  } else {
    invocations_[known->second].weight += weight_;
  }
  return invocations_[known->second].result;
}

}  // namespace nestsmith::cost
