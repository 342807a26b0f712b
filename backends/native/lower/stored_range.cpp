#include <nestsmith/backends/native/lower/stored_range.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::native {
namespace {

// Calls are followed for this many nodes in all.
constexpr int64_t most_followed_nodes = 20000;
constexpr int deepest_followed = 64;

class StoredRange {
 public:
  explicit StoredRange(const Buffer& buffer) : buffer_(buffer) {}

  std::optional<Interval> in(const Block& block, Scope scope) {
    for (const Stmt& stmt : block) {
      if ((stmt->mentions & buffer_.name.bit()) != 0) add(stmt, scope);
      scope = scope.after(stmt);
    }
    return range_;
  }

 private:
  void add(const Stmt& stmt, const Scope& scope) {
    for_each_block(stmt, [&](const Block& inner) { in(inner, scope.inside(stmt, inner)); });
    const auto* store = stmt.as<Store>();
    if (store == nullptr || store->buffer != buffer_.name) return;
    const Interval value = store->update ? Interval() : range_of(store->value, scope);
    range_ = interval_of(Op::Select, Type::I64, range_.value_or(value), value);
  }

  Interval range_of(const Expr& expr, const Scope& scope) {
    if (!expr->has_call) return scope.range(expr);
    const Interval any = Interval::of(expr.type());
    if (const auto* call = expr.as<Call>()) {
      const Function& function = *scope.kernel()->function(call->function);
      std::vector<Binding> arguments;
      int64_t nodes = 0;
      for (size_t i = 0; i < call->args.size(); ++i) {
        arguments.push_back({function.parameters[i].name, call->args[i]});
        nodes = std::max<int64_t>(nodes, call->args[i]->size);
      }
      room_ -= (nodes + 1) * function.body->size;
      const bool is_small = room_ > 0 && expr->depth + function.body->depth < deepest_followed;
      return is_small && !function.body->has_call ? range_of(substitute(function.body, arguments), scope)
                                                  : any;
    }
    const auto* apply = expr.as<Apply>();
    if (apply == nullptr || apply->args.size() > 2 || apply->args[0].type() != Type::I32) return any;
    const Interval first = range_of(apply->args[0], scope);
    const Interval second = apply->args.size() == 2 ? range_of(apply->args[1], scope) : first;
    return interval_of(apply->op, expr.type(), first, second).value_or(any);
  }

  const Buffer& buffer_;
  std::optional<Interval> range_;
  int64_t room_ = most_followed_nodes;
};

}  // namespace

Interval stored_range(const Kernel& kernel, const Buffer& buffer) {
  const Interval any = Interval::of(buffer.type);
  if (buffer.role != Role::Tmp) return any;
  const Interval stored = StoredRange(buffer).in(kernel->body, Scope(kernel, Sizes::Current)).value_or(any);
  return stored.within(any) ? stored : any;
}

}  // namespace nestsmith::native
