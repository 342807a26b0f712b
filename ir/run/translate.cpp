// From a kernel to bytecode.

#include <nestsmith/ir/name_map.h>
#include <nestsmith/ir/run/emitter.h>
#include <nestsmith/ir/traverse.h>

#include <cmath>

namespace nestsmith::bytecode {
namespace {

// Arithmetic below this magnitude cannot overflow, and so needs no check. It leaves room for rounding.
constexpr float safe_magnitude = 0x1p60F;

float magnitude_of(Op op, float a, float b) {
  switch (op) {
    case Op::Mul: return std::min(a * b, Operand::any_magnitude);
    case Op::Div:
    case Op::Abs: return a;
    case Op::Mod: return b;
    case Op::Min:
    case Op::Max: return std::max(a, b);
    default: return Operand::any_magnitude;
  }
}

int64_t length_of(const Code& code) { return static_cast<int64_t>(code.size()); }

template <class Item>
uint32_t append(std::vector<Item>& table, Item item) {
  table.push_back(std::move(item));
  return static_cast<uint32_t>(table.size() - 1);
}

class Translator {
 public:
  Translator(const Kernel& kernel, Branches branches) : kernel_(kernel), branches_(branches) {}

  Program run() && {
    program_.sites.reserve(64);
    program_.accesses.reserve(32);
    program_.subscripts.reserve(64);
    for (const Buffer& argument : kernel_->arguments) declare(argument);
    const Code routines = functions();
    for (const Size& size : kernel_->sizes) values_[size.name] = number(size.value);
    statements(kernel_->body);
    out_.emit({.action = Action::Stop});
    for (Routine& routine : program_.functions) routine.entry += out_.block_length();
    out_.emit(routines);
    program_.code = out_.close_block();
    program_.slots = out_.slots();
    return std::move(program_);
  }

 private:
  // A sum whose constant has not been added yet.
  struct Offset {
    Operand base;
    int64_t constant = 0;
  };

  struct Scaled {
    Operand value;
    int64_t factor;
  };

  Code functions() {
    for (const Function& function : kernel_->functions) {
      routines_[function.name] = append(program_.functions, {.name = function.name});
    }
    Code code;
    for (const Function& function : kernel_->functions) {
      Routine& routine = program_.functions[routines_[function.name]];
      routine.entry = static_cast<uint32_t>(code.size());
      routine.parameters = static_cast<uint32_t>(function.parameters.size());
      routine.first_slot = out_.slots();
      out_.open_block();
      for (const Parameter& parameter : function.parameters) values_[parameter.name] = out_.fresh(false);
      out_.emit({.action = Action::Return, .a = value(function.body).reg});
      std::ranges::copy(out_.close_block(), std::back_inserter(code));
      routine.end_slot = out_.slots();
      out_.begin_region(0);
    }
    return code;
  }

  uint32_t declare(const Buffer& buffer) {
    std::vector<int64_t> shape = shape_of(kernel_, buffer);
    const int64_t cells = cells_in(shape);
    return buffers_[buffer.name] = append(program_.buffers, {&buffer, std::move(shape), cells, out_.lanes()});
  }

  uint32_t site(const Expr* expr = nullptr) { return append(program_.sites, {stmt_, expr, loop_}); }

  [[nodiscard]] bool in_lanes() const { return out_.lanes() != 0; }

  void statements(const Block& block) {
    for (const Stmt& stmt : block) {
      stmt_ = &stmt;
      out_.begin_statement();
      std::visit([this](const auto& kind) { statement(kind); }, stmt->kind);
    }
  }

  Code nested(const Block& block) {
    out_.open_block();
    statements(block);
    return out_.close_block();
  }

  void statement(const Buffer& tmp) { out_.emit({.action = Action::Declare, .item = declare(tmp)}); }

  void statement(const Let& let) {
    Operand result = out_.keep(value(let.value));
    result.structural = false;
    values_[let.name] = result;
  }

  void statement(const Store& store) {
    Instruction write = access(store.buffer, store.indices, nullptr);
    write.action = store.update ? Action::Update : Action::Store;
    write.op = store.update.value_or(Op::Add);
    write.lanes = in_lanes();
    const auto* source = store.value.as<Load>();
    if (source != nullptr && !store.update && layout(source->buffer).declared->role != Role::In) {
      Instruction read = access(source->buffer, source->indices, &store.value);
      read.action = Action::CopyFrom;
      read.lanes = write.lanes;
      write.action = Action::CopyTo;
      write.a = out_.produce(read).reg;
    } else {
      write.a = value(store.value).reg;
    }
    out_.emit(write);
  }

  void statement(const If& branch) {
    const Operand condition = out_.keep(exact_value(branch.condition));
    const Code yes = nested(branch.then_body);
    choose(condition, yes, nested(branch.else_body));
  }

  void choose(const Operand& condition, const Code& yes, const Code& no) {
    const bool lanes = condition.reg.varying != 0 || branches_ == Branches::Masked;
    const bool has_else = lanes || !no.empty();
    // With lanes, a jump lands on the Else or the Rejoin, which change the mask; without, just past it.
    const int64_t past_yes = length_of(yes) + (has_else && !lanes ? 2 : 1);
    out_.emit({.action = Action::Branch, .lanes = lanes, .a = condition.reg, .k = past_yes});
    out_.emit(yes);
    if (has_else) out_.emit({.action = Action::Else, .lanes = lanes, .k = length_of(no) + 1});
    out_.emit(no);
    if (lanes) out_.emit({.action = Action::Rejoin});
  }

  void statement(const Loop& loop) {
    const Operand lo = exact_value(loop.lo);
    const Operand hi = out_.keep(exact_value(loop.hi));
    const bool watched = loop.marks.parallel || loop.marks.independent;
    // Without a race, lock step and plain order give one result. Of nested marks, the outer one counts.
    const bool lock_step = loop.marks.vector != 0 && !watched && !in_lanes();
    const bool ragged = lo.reg.varying != 0 || hi.reg.varying != 0;
    Instruction control{.lanes = ragged, .a = lo.reg, .b = hi.reg, .site = site()};

    if (lock_step) out_.begin_region(loop.marks.vector);
    out_.open_block();
    Operand var = out_.fresh(lock_step || ragged);
    var.magnitude = std::max(lo.magnitude, hi.magnitude);
    var.structural = true;
    if (lock_step) var.spacing = 1;
    values_[loop.var] = var;
    control.to = var.reg;
    control.item = static_cast<uint32_t>(loop.marks.vector);

    const uint32_t outer = loop_;
    const uint32_t index = loop_ = append(program_.loops, {&loop, var.reg, outer, in_lanes() && !lock_step});
    if (watched) out_.emit({.action = Action::NextWatch});
    watchers_ += watched ? 1 : 0;
    statements(loop.body);
    watchers_ -= watched ? 1 : 0;
    loop_ = outer;
    const Code body = out_.close_block();
    if (lock_step) out_.begin_region(0);

    if (watched) out_.emit({.action = Action::BeginWatch, .item = index});
    control.action = lock_step ? Action::EnterVector : Action::Enter;
    control.k = length_of(body) + 2;
    out_.emit(control);
    out_.emit(body);
    control.action = lock_step ? Action::NextVector : Action::Next;
    control.k = -length_of(body);
    out_.emit(control);
    if (watched) out_.emit({.action = Action::EndWatch});
  }

  Layout& layout(Name buffer) { return program_.buffers[buffers_[buffer]]; }

  // Evaluates the subscripts, and gives a Load of that cell.
  Instruction access(Name buffer, const Exprs& indices, const Expr* expr) {
    const uint32_t index = buffers_[buffer];
    Layout& target = program_.buffers[index];
    const bool watched = watchers_ > 0 && target.declared->role != Role::In;
    target.watched |= watched;
    bool varying = target.lanes != 0 || (watched && in_lanes());

    const size_t first = program_.subscripts.size();
    program_.subscripts.resize(first + indices.size());
    uint64_t lane_step = 0;
    bool even = true;
    const bool was_exact = std::exchange(exact_, true);
    for (size_t d = 0; d < indices.size(); ++d) {
      const Offset subscript = offset(indices[d]);
      program_.subscripts[first + d] = {subscript.base.reg, subscript.constant, target.shape[d]};
      varying |= subscript.base.reg.varying != 0;
      even &= subscript.base.lane_step().has_value();
      lane_step = lane_step * target.shape[d] + subscript.base.lane_step().value_or(0);
    }
    exact_ = was_exact;
    Access cell{index, static_cast<uint32_t>(first), static_cast<uint16_t>(indices.size()), watched};
    if (even) cell.lane_step = static_cast<int64_t>(lane_step + (target.lanes != 0 ? target.cells : 0));
    return {.action = Action::Load,
            .type = target.declared->type,
            .lanes = varying,
            .item = append(program_.accesses, cell),
            .site = site(expr)};
  }

  Operand number(int64_t value) { return out_.constant(Type::I64, Scalar::of(value)); }

  // A bound or a guard.
  Operand exact_value(const Expr& expr) {
    exact_ = true;
    const Operand result = value(expr);
    exact_ = false;
    return result;
  }

  Operand value(const Expr& expr) {
    return std::visit(
        Overloaded{
            [&](const Const& literal) { return out_.constant(expr.type(), literal.value); },
            [&](const Var& var) { return values_[var.name]; },
            [&](const Load& read) { return out_.produce(access(read.buffer, read.indices, &expr)); },
            [&](const Apply& apply) { return operation(apply, expr); },
            [&](const Call& callee) { return call(callee); },
            [&](const Linear&) {
              const Offset sum = offset(expr);
              return sum.constant == 0 ? sum.base : add_multiple(sum.base, {one_, sum.constant});
            },
        },
        expr->kind);
  }

  Operand add_multiple(const Operand& sum, const Scaled& term) {
    Operand result = out_.compute({.action = Action::AddMultiple, .k = term.factor}, {sum, term.value});
    result.magnitude = std::min(sum.magnitude + magnitude(term), Operand::any_magnitude);
    if (sum.lane_step() && term.value.lane_step()) {
      const __int128_t step =
          *sum.lane_step() + static_cast<__int128_t>(*term.value.lane_step()) * term.factor;
      if (step == static_cast<int32_t>(step)) result.spacing = static_cast<int32_t>(step);
    }
    return result;
  }

  static float magnitude(const Scaled& term) {
    return term.value.magnitude * std::abs(static_cast<float>(term.factor));
  }

  Offset offset(const Expr& expr) {
    if (const auto fixed = expr.as_int()) return {zero_, *fixed};
    const auto* sum = expr.as<Linear>();
    if (sum == nullptr) return {value(expr)};

    const size_t first = pending_.size();
    float total = magnitude({one_, sum->constant});
    bool structural = true;
    for (const Term& term : sum->terms) {
      pending_.push_back({value(term.atom), term.factor});
      total += magnitude(pending_.back());
      structural &= pending_.back().value.structural;
    }
    if (exact_ && structural && total >= safe_magnitude) {
      pending_.push_back({one_, sum->constant});
      Instruction exact = with_pending(Action::ExactSum, first, &expr);
      Operand result = out_.produce(exact);
      result.structural = true;
      return {result};
    }

    // Outer terms come first, so that their part of the sum leaves the inner loops.
    const auto terms = std::span(pending_).subspan(first);
    std::ranges::sort(terms, {}, [](const Scaled& term) { return term.value.level; });
    Operand result = zero_;
    for (const Scaled& term : terms) {
      result = &term == terms.data() && term.factor == 1 ? term.value : add_multiple(result, term);
    }
    pending_.resize(first);
    return {result, sum->constant};
  }

  // An instruction whose operands are the pending ones from `first` on.
  Instruction with_pending(Action action, size_t first, const Expr* expr) {
    Instruction result{.action = action,
                       .item = static_cast<uint32_t>(program_.terms.size()),
                       .site = site(expr),
                       .k = static_cast<int64_t>(pending_.size() - first)};
    for (const Scaled& term : std::span(pending_).subspan(first)) {
      program_.terms.push_back({term.value.reg, term.factor});
      result.lanes |= term.value.reg.varying != 0;
    }
    pending_.resize(first);
    return result;
  }

  Operand call(const Call& callee) {
    const size_t first = pending_.size();
    for (const Expr& argument : callee.args) pending_.push_back({value(argument), 1});
    Instruction instruction = with_pending(Action::Call, first, nullptr);
    instruction.k = routines_[callee.function];
    return out_.produce(instruction);
  }

  Operand operation(const Apply& apply, const Expr& expr) {
    const Exprs& args = apply.args;
    if (apply.op == Op::Select) return selection(args[0], args[1], args[2]);
    if (apply.op == Op::And) return selection(args[0], args[1], false_);
    if (apply.op == Op::Or) return selection(args[0], true_, args[1]);
    const Type type = args[0].type();
    const Operand a = value(args[0]);
    if (apply.op == Op::Cast) {
      Operand result = out_.compute(
          {.action = Action::Convert, .type = expr.type(), .k = static_cast<int64_t>(type)}, {a});
      if (type == Type::I32) result.magnitude = 0x1p31F;
      return result;
    }
    const Operand b = args.size() > 1 ? value(args[1]) : a;
    const Operand c = args.size() > 2 ? value(args[2]) : a;
    const float size = magnitude_of(apply.op, a.magnitude, b.magnitude);
    const bool can_overflow = apply.op == Op::Mul || apply.op == Op::Div || apply.op == Op::Abs;
    if (exact_ && can_overflow && type == Type::I64 && a.structural && b.structural &&
        size >= safe_magnitude) {
      Operand result = out_.produce({.action = Action::ExactApply,
                                     .op = apply.op,
                                     .lanes = a.reg.varying != 0 || b.reg.varying != 0,
                                     .a = a.reg,
                                     .b = b.reg,
                                     .site = site(&expr)});
      result.structural = true;
      return result;
    }
    Operand result = out_.compute({.action = Action::Apply, .op = apply.op, .type = type}, {a, b, c});
    result.magnitude = size;
    return result;
  }

  std::pair<Operand, Code> arm(const Expr& expr) {
    out_.open_block();
    const Operand result = value(expr);
    return {result, out_.close_block()};
  }

  Operand selection(const Expr& condition, const Expr& if_true, const Expr& if_false) {
    const Operand test = value(condition);
    const auto [yes, yes_code] = arm(if_true);
    const auto [no, no_code] = arm(if_false);
    // An arm that does not run leaves a stale value, which is then not chosen.
    if (!yes_code.empty() || !no_code.empty()) choose(test, yes_code, no_code);
    Operand result =
        out_.compute({.action = Action::Apply, .op = Op::Select, .type = if_true.type()}, {test, yes, no});
    result.magnitude = std::max(yes.magnitude, no.magnitude);
    return result;
  }

  const Kernel& kernel_;
  Branches branches_;
  Program program_;
  Emitter out_;
  NameMap<Operand> values_;
  NameMap<uint32_t> buffers_;
  NameMap<uint32_t> routines_;
  std::vector<Scaled> pending_;  // a stack of the operands of unfinished sums and calls
  Operand zero_ = number(0);
  Operand one_ = number(1);
  Expr true_ = boolean(true);
  Expr false_ = boolean(false);

  const Stmt* stmt_ = nullptr;
  uint32_t loop_ = no_loop;
  int watchers_ = 0;    // loops around this place whose iterations must be independent
  bool exact_ = false;  // inside a subscript, a bound or a guard
};

}  // namespace

Program translate(const Kernel& kernel, Branches branches) { return Translator(kernel, branches).run(); }

}  // namespace nestsmith::bytecode
