#include <nestsmith/backends/native/lower/packed_plan.h>
#include <nestsmith/backends/native/lower/stored_range.h>
#include <nestsmith/ir/extremes.h>
#include <nestsmith/ir/flat_subscripts.h>
#include <nestsmith/ir/traverse.h>

#include <bit>

namespace nestsmith::native {
namespace {

constexpr size_t most_packed_nodes = 1000;
constexpr int64_t longest_packed_stride = 4;
constexpr int deepest_packed_call = 16;

class PackedPlanner {
 public:
  PackedPlanner(const VectorPlan& plan, Scope inside, bool may_shuffle)
      : plan_(plan), scope_(std::move(inside)), may_shuffle_(may_shuffle) {}

  std::optional<PackedPlan> run() && {
    for (const Stmt& stmt : plan_.loop().body) {
      stmt_ = &stmt;
      if (!std::visit([&](const auto& kind) { return add(kind); }, stmt->kind)) return std::nullopt;
      scope_ = scope_.after(stmt);
    }
    return std::move(result_);
  }

 private:
  using Kind = PackedNode::Kind;
  using Node = std::optional<size_t>;

  // A function whose body is being planned.
  struct Callee {
    const Function* function;
    std::vector<size_t> arguments;
    int depth;
  };

  Node append(Kind kind, Interval range, Expr expr = {}, Op op = Op::Add,
              std::array<size_t, 3> operands = {}) {
    if (result_.nodes.size() == most_packed_nodes) return std::nullopt;
    result_.nodes.push_back({kind, scope_, stmt_, std::move(expr), op, operands, range});
    return result_.nodes.size() - 1;
  }

  void need_words() { result_.lane_bytes = 2; }

  // Widens the lanes if they must be, to hold these values whole.
  bool fit(Interval a, Interval b, bool must_be_signed = false) {
    const Interval both{std::min(a.lo, b.lo), std::max(a.hi, b.hi)};
    const auto fits = [&](Type with_sign, Type without) {
      return both.within(Interval::of(with_sign)) || (!must_be_signed && both.within(Interval::of(without)));
    };
    if (!fits(Type::I8, Type::U8)) need_words();
    return fits(Type::I16, Type::U16);
  }

  static bool add(const Loop& /*loop*/) { return false; }
  static bool add(const If& /*branch*/) { return false; }

  bool add(const Buffer& tmp) {
    locals_[tmp.name] = std::nullopt;
    return tmp.dims.empty() && tmp.type == Type::I32;
  }

  bool add(const Let& let) {
    if (!plan_.varies(let.value)) return is_safe(let.value) && append(Kind::UniformLet, {}).has_value();
    const Node value = node_for(let.value);
    locals_[let.name] = value;
    return value.has_value();
  }

  bool add(const Store& store) {
    const Type type = scope_.buffer(store.buffer)->type;
    const bool is_local = locals_.find(store.buffer) != nullptr;
    if (!is_local && (!is_narrow(type) || stride_of(store.buffer, store.indices) != 1)) return false;
    const Node value = node_for(stored_value(store, load(store.buffer, type, store.indices)));
    if (!value) return false;
    if (is_local) {
      locals_[store.buffer] = value;
      return true;
    }
    if (bytes_of(type) == 2) need_words();
    return append(Kind::Store, {}, {}, Op::Add, {*value}).has_value();
  }

  [[nodiscard]] bool is_in_bounds(Name buffer, const Exprs& indices) const {
    const Exprs& dims = scope_.buffer(buffer)->dims;
    for (size_t dim = 0; dim < indices.size(); ++dim) {
      if (!is_safe(indices[dim]) || !scope_.proves_in_bounds(indices[dim], dims[dim])) return false;
    }
    return true;
  }

  // Both arms of a choice are evaluated, so nothing may fault.
  [[nodiscard]] bool is_safe(const Expr& expr) const {
    if (expr->pure()) return true;
    if (const auto* read = expr.as<Load>()) return is_in_bounds(read->buffer, read->indices);
    bool safe = expr.as<Call>() == nullptr;
    for_each_child(expr, [&](const Expr& child) { safe = safe && is_safe(child); });
    return safe;
  }

  // The cells from one lane to the next, if that is fixed and small.
  [[nodiscard]] std::optional<int64_t> stride_of(Name buffer, const Exprs& indices) const {
    const Expr counter = variable(plan_.loop().var);
    const std::vector<int64_t> shape = shape_of(scope_.kernel(), *scope_.buffer(buffer));
    const Exprs steady = indices.empty() ? indices : as_overrunning(indices, shape.back()).value_or(indices);
    int64_t stride = 0;
    for (size_t dim = 0; dim < indices.size(); ++dim) {
      stride *= shape[dim];
      for (const Term& term : terms_of(steady[dim]).terms) {
        if (term.atom == counter && term.factor > 0 && term.factor <= longest_packed_stride) {
          stride += term.factor;
        } else if (plan_.varies(term.atom)) {
          return std::nullopt;
        }
      }
      if (stride > longest_packed_stride) return std::nullopt;
    }
    return is_in_bounds(buffer, indices) ? std::optional(stride) : std::nullopt;
  }

  [[nodiscard]] bool is_halved(const Load& read) const {
    const auto varies = [&](const Expr& index) { return plan_.varies(index); };
    return read.indices.back() == variable(plan_.loop().var) / 2 &&
           std::ranges::count_if(read.indices, varies) == 1 && is_in_bounds(read.buffer, read.indices);
  }

  Node node_for_load(const Expr& expr, const Load& read) {
    if (const Node* local = locals_.find(read.buffer)) return *local;
    const Type type = scope_.buffer(read.buffer)->type;
    if (!is_narrow(type)) return std::nullopt;
    const std::optional<int64_t> stride = is_halved(read) ? 0 : stride_of(read.buffer, read.indices);
    if (!stride || (stride != 1 && (!may_shuffle_ || type != Type::U8))) return std::nullopt;
    if (bytes_of(type) == 2 || stride != 1) need_words();
    std::optional<Interval>& range = cell_ranges_[read.buffer];
    if (!range) range = stored_range(scope_.kernel(), *scope_.buffer(read.buffer));
    const Node node = append(Kind::Load, *range, expr);
    if (node) result_.nodes[*node].stride = static_cast<int>(*stride);
    return node;
  }

  Node node_for_call(const Call& call, const Callee* caller) {
    Callee callee{scope_.kernel()->function(call.function), {}, caller != nullptr ? caller->depth + 1 : 1};
    if (!scope_.kernel()->runs(Stage::CallInlining) || callee.depth > deepest_packed_call)
      return std::nullopt;
    for (const Expr& arg : call.args) {
      const Node node = node_for(arg, caller);
      if (!node) return std::nullopt;
      callee.arguments.push_back(*node);
    }
    return node_for(callee.function->body, &callee);
  }

  bool suits(Op op, Interval a, Interval b) {
    if (op == Op::Mul || op == Op::Div || op == Op::Mod || (op >= Op::Shl && op <= Op::UShr)) need_words();
    const bool is_shift_count = b.is_point() && b.within({0, 15});
    switch (op) {
      case Op::Shl: return is_shift_count;
      case Op::Shr: return is_shift_count && fit(a, a);
      case Op::UShr: return is_shift_count && a.lo >= 0 && fit(a, a);
      case Op::Div:
      case Op::Mod:
        return b.is_point() && b.lo > 0 && a.lo >= 0 && fit(a, b) &&
               (std::has_single_bit(static_cast<uint64_t>(b.lo)) || reciprocal_of(b.lo, a.hi));
      case Op::Abs: return fit(a, a, true);
      default: return (op != Op::Min && op != Op::Max && !is_comparison(op)) || fit(a, b);
    }
  }

  Node node_for_operation(const Expr& expr, const Apply& apply, const Callee* callee) {
    std::array<size_t, 3> operands{};
    for (size_t i = 0; i < apply.args.size(); ++i) {
      const Node node = node_for(apply.args[i], callee);
      if (!node) return std::nullopt;
      operands[i] = *node;
    }
    if (apply.op == Op::Cast) return expr.type() == Type::I32 ? Node(operands[0]) : std::nullopt;
    const Interval a = result_.nodes[operands[apply.op == Op::Select ? 1 : 0]].range;
    const Interval b = result_.nodes[operands[apply.args.size() - 1]].range;
    if (!suits(apply.op, a, b)) return std::nullopt;
    const Interval range = interval_of(apply.op, expr.type(), a, b).value_or(Interval::of(expr.type()));
    return append(Kind::Apply, range, {}, apply.op, operands);
  }

  Node node_for(const Expr& expr, const Callee* callee = nullptr) {
    if (expr.type() != Type::I32 && expr.type() != Type::Bool) return std::nullopt;
    if (expr.as<Const>() != nullptr || (callee == nullptr && !plan_.varies(expr)))
      return is_safe(expr) ? append(Kind::Uniform, scope_.range(expr), expr) : std::nullopt;
    if (const auto* var = expr.as<Var>()) {
      if (callee == nullptr) return *locals_.find(var->name);
      const std::vector<Parameter>& parameters = callee->function->parameters;
      return callee
          ->arguments[std::ranges::find(parameters, var->name, &Parameter::name) - parameters.begin()];
    }
    if (const auto* read = expr.as<Load>()) return node_for_load(expr, *read);
    if (const auto* call = expr.as<Call>()) return node_for_call(*call, callee);
    if (const Expr extreme = as_min_or_max(expr)) return node_for(extreme, callee);
    return node_for_operation(expr, *expr.as<Apply>(), callee);
  }

  const VectorPlan& plan_;
  Scope scope_;
  bool may_shuffle_;
  const Stmt* stmt_ = nullptr;
  NameMap<Node> locals_;  // the lets that vary, and the tmps, which have no node until they are written
  NameMap<std::optional<Interval>> cell_ranges_;
  PackedPlan result_;
};

}  // namespace

bool PackedPlan::halves_an_index() const { return std::ranges::contains(nodes, 0, &PackedNode::stride); }

std::optional<PackedPlan> plan_packing(const VectorPlan& plan, const Scope& inside, bool may_shuffle) {
  return PackedPlanner(plan, inside, may_shuffle).run();
}

std::optional<Reciprocal> reciprocal_of(int64_t divisor, int64_t most) {
  for (int shift = 0; shift < 16; ++shift) {
    const int64_t unit = int64_t{1} << (16 + shift);
    const int64_t multiplier = (unit + divisor - 1) / divisor;
    if (multiplier >= (1 << 16)) break;
    if (most * (multiplier * divisor - unit) < unit) return Reciprocal{multiplier, shift};
  }
  return std::nullopt;
}

}  // namespace nestsmith::native
