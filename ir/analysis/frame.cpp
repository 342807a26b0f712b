#include <nestsmith/ir/analysis/frame.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {

// A long run of lets must not be freed by recursion.
Frame::~Frame() {
  while (parent && parent.use_count() == 1) parent = std::shared_ptr(std::move(parent->parent));
}

const Frame* Frame::find(Name wanted) const {
  for (const Frame* frame = nearest_control(); frame != nullptr; frame = frame->control) {
    if (frame->name == wanted) return frame;
  }
  if (top->kernel->size(wanted) != nullptr) return nullptr;
  for (const Frame* frame = this; frame != nullptr; frame = frame->parent.get()) {
    if (frame->name == wanted) return frame;
  }
  return nullptr;
}

const Buffer* Frame::buffer(Name wanted) const {
  if (const Buffer* argument = top->kernel->argument(wanted)) return argument;
  const Frame* frame = find(wanted);
  return frame != nullptr && frame->kind == Kind::Tmp ? frame->declaration.as<Buffer>() : nullptr;
}

Interval Frame::range_of(const Expr& expr) const {
  const Interval any = Interval::of(expr.type());
  if (const std::optional<int64_t> value = expr.as_int()) return {*value, *value};
  if (const auto* var = expr.as<Var>()) {
    if (const Frame* frame = find(var->name)) return frame->range;
    const Size* size = top->kernel->size(var->name);
    if (size == nullptr) return any;
    return top->sizes == Sizes::Current ? Interval{size->value, size->value}
                                        : Interval{1, limits::size_value};
  }
  if (const auto* sum = expr.as<Linear>()) {
    IntervalSum total(sum->constant);
    for (const Term& term : sum->terms) total.add(term.factor, range_of(term.atom));
    return total.result(Type::I64).value_or(any);
  }
  if (const auto* read = expr.as<Load>()) {
    const Buffer* source = buffer(read->buffer);
    return source != nullptr ? Interval::of(source->type) : any;
  }
  const auto* apply = expr.as<Apply>();
  if (apply == nullptr || is_float(apply->args.back().type())) return any;
  const Expr* operands = apply->args.data() + (apply->op == Op::Select ? 1 : 0);
  const Interval second = apply->args.size() > 1 ? range_of(operands[1]) : Interval{};
  return interval_of(apply->op, expr.type(), range_of(operands[0]), second).value_or(any);
}

bool Frame::is_index_arithmetic(const Expr& expr) const {
  if (expr.type() != Type::I64 || !expr->pure()) return false;
  if (const auto* var = expr.as<Var>()) {
    const Frame* frame = find(var->name);
    return frame == nullptr || frame->kind == Kind::Loop;
  }
  bool all = true;
  for_each_child(expr, [&](const Expr& child) { all = all && is_index_arithmetic(child); });
  return all;
}

}  // namespace nestsmith
