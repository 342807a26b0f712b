#include <nestsmith/ir/run/argument_cells.h>
#include <nestsmith/ir/run/machine.h>
#include <nestsmith/ir/run/prime_field.h>
#include <nestsmith/ir/run/trace.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

constexpr std::string_view numbering_prefix = "numbered_store_";
constexpr std::array value_types = {Type::Bool, Type::I32, Type::I64, Type::F32, Type::F64};

Name numbering_function(Type type) { return Name(std::string(numbering_prefix).append(name_of(type))); }

// `position` is a sum of the loop variables around the block, with factors that keep iterations apart.
Block numbered(const Block& block, const Expr& position) {
  const auto spread = [](Name name) { return static_cast<int64_t>(name.hash() >> 24U); };
  const auto wrapped = [&](const Expr& value, Name statement) {
    return call(numbering_function(value.type()), value.type(), {value, position + spread(statement)});
  };
  Block result;
  for (const Stmt& stmt : block) {
    const auto* let = stmt.as<Let>();
    if (const auto* store = stmt.as<Store>()) {
      Store changed = *store;
      changed.value = wrapped(store->value, store->label);
      result.push_back(statement(std::move(changed), stmt->where));
    } else if (let != nullptr && let->value->has_load) {
      result.push_back(statement(Let{let->name, wrapped(let->value, let->name)}, stmt->where));
    } else {
      const auto* loop = stmt.as<Loop>();
      const Expr inside = loop != nullptr ? position + variable(loop->var) * spread(loop->var) : position;
      result.push_back(map_parts(stmt, {}, [&](const Block& inner) { return numbered(inner, inside); }));
    }
  }
  return result;
}

class TraceDomain {
 public:
  struct Value {
    Scalar number;
    uint64_t source = 0;  // the sum of the hashes of what was read to make it
  };

  static constexpr bool runs_both_arms = false;

  TraceDomain(bool relaxed, std::vector<uint64_t>& events) : relaxed_(relaxed), events_(&events) {}

  static Value input(size_t argument, int64_t cell, Type /*type*/, Scalar number) {
    return {number, field().hash(0, argument, cell)};
  }

  static Value known(Type /*type*/, Scalar number) { return {number}; }
  static int cell_bytes(Type /*type*/) { return sizeof(Value); }

  [[nodiscard]] int64_t index(const Value& value) const {
    if (value.source != 0) events_->push_back(hash_combine(0, value.source));
    return value.number.as<int64_t>();
  }

  [[gnu::noinline]] static Value apply(Op op, Type type, const Value& a, const Value& b, const Value& c) {
    if (op == Op::Select) {
      const Value& chosen = a.number.bits != 0 ? b : c;
      return {chosen.number, field().add(a.source, chosen.source)};
    }
    const int arity = info(op).arity;
    const uint64_t others = field().add(arity > 1 ? b.source : 0, arity > 2 ? c.source : 0);
    return {evaluate(op, type, a.number, b.number, c.number), field().add(a.source, others)};
  }

  [[nodiscard, gnu::noinline]] Value update(Op op, Type type, const Value& a, const Value& b) const {
    const bool extreme = op == Op::Min || op == Op::Max;
    const bool commutes = is_float(type) ? relaxed_ : op != Op::Div && !(extreme && is_narrow(type));
    const auto kind = static_cast<uint64_t>(op == Op::Sub ? Op::Add : op);
    const Scalar number = evaluate(op, loaded(type), a.number, b.number);
    // Only the identity with which a step starts a partial result has no source.
    if (commutes || a.source == 0 || b.source == 0)
      return {number, field().join(kind, 0, a.source, b.source)};
    events_->push_back(field().hash(3, kind, a.source, b.source));
    return {number, events_->back()};
  }

  static Value convert(const Value& value, Type from, Type to) {
    return {nestsmith::convert(value.number, from, to), value.source};
  }

  void returning(Name function, std::span<const Value> parameters, Value& result) const {
    if (function.text().starts_with(numbering_prefix)) {
      result.source = field().hash(1, result.source, parameters[1].number.bits);
      events_->push_back(result.source);
    } else {
      // An argument was read even if the function ignores it.
      for (const Value& parameter : parameters) result.source = field().add(result.source, parameter.source);
    }
  }

  void overwriting(const Value& old, const Value& value) const {
    events_->push_back(field().hash(2, old.source, value.source));
  }

  template <Type type>
  static Value load(const void* cells, int64_t cell) {
    return static_cast<const Value*>(cells)[cell];
  }

  template <Type type>
  static void store(void* cells, int64_t cell, Value value) {
    if (is_narrow(type)) value.number = nestsmith::convert(value.number, Type::I32, type);
    static_cast<Value*>(cells)[cell] = value;
  }

 private:
  static const PrimeField& field() {
    static const PrimeField shared(1);
    return shared;
  }

  bool relaxed_;
  std::vector<uint64_t>* events_;
};

}  // namespace

Kernel with_numbered_stores(const Kernel& kernel) {
  KernelData data = *kernel;
  for (const Type type : value_types) {
    const Name value("value");
    data.functions.push_back(
        {numbering_function(type), {{value, type}, {Name("number"), Type::I64}}, variable(value, type)});
  }
  data.body = numbered(data.body, integer(0));
  return Kernel(std::move(data));
}

bool Trace::follows(const Trace& original) const {
  return outputs == original.outputs && std::ranges::includes(original.events, events);
}

std::optional<Trace> trace(const Kernel& numbered, Pointers inputs, int64_t budget) {
  Trace result;
  const bytecode::Program program = bytecode::translate(numbered);
  bytecode::ArgumentCells<TraceDomain::Value> arguments(numbered, inputs, TraceDomain::input);
  bytecode::Machine<TraceDomain> machine(program, arguments.pointers, {.budget = budget},
                                         {numbered->relaxed, result.events});
  if (machine.run()) return std::nullopt;
  std::ranges::sort(result.events);
  result.events.erase(std::ranges::unique(result.events).begin(), result.events.end());
  result.outputs = arguments.summarize([](const Buffer&, const auto& cell) { return cell.source; });
  return result;
}

}  // namespace nestsmith
