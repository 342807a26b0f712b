// A store's subscripts suggest which of its executions wrote the cell. The solver then checks that no other
// comes between that one and the load.

#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/sources.h>

#include <algorithm>

namespace nestsmith {
namespace {

// The loops around `earlier` have the values that the source gives them, for this execution of the load.
Formula is_source(const ValueSource& source, const Access& earlier, Instance at_earlier, Instance at_read,
                  Encoder& encoder, const Scope& region) {
  Formula formula;
  for (const LoopRange& loop : loops_between(region, earlier.scope)) {
    const Affine value = encoder.value(substitute(variable(loop.var), source.writer.indices), at_read);
    formula.equal(encoder.value(loop.var, at_earlier), value);
  }
  return formula;
}

}  // namespace

Reordering ValueSource::overwriting() const {
  Reordering between = any_order_of(region, [this](const Access&, const Access& second) {
    return second.writes && second.scope.lies_in(region) && may_precede(second, read, region);
  });
  between.reverses = [this](const AccessPair& pair) {
    const Instance at_read = pair.followed_by(read, region).second_instance();
    Formula formula = is_source(*this, pair.first, pair.first_instance(), at_read, pair.encoder, region);
    return std::move(formula.also(pair.in_program_order(region)));
  };
  return between;
}

ValueSources::ValueSources(const Access& read, const Accesses& writes, Scope region)
    : region_(std::move(region)), cell_(std::make_unique<Exprs>(*read.indices)), unexplained_(read) {
  unexplained_.indices = cell_.get();
  const std::vector<Binding> names = stand_ins(*cell_);
  for (size_t dim = 0; dim < names.size(); ++dim) {
    if (names[dim].value->pure()) continue;
    unexplained_.scope = unexplained_.scope.after(statement(Let{names[dim].name, names[dim].value}));
    (*cell_)[dim] = variable(names[dim].name);
  }
  unexplained_ = within_bounds(std::move(unexplained_));
  for (const bool same_iteration : {true, false}) {
    for (auto write = writes.rbegin(); write != writes.rend() && !always_; ++write)
      consider(*write, writes, same_iteration);
  }
  complete_ = always_ || std::ranges::none_of(writes, [&](const Access& write) {
                return may_flow(write, unexplained_, region_);
              });
}

std::vector<Binding> ValueSources::stand_ins(const Exprs& cell) {
  std::vector<Binding> bindings;
  for (const Expr& index : cell) bindings.push_back({Name("#" + std::to_string(bindings.size())), index});
  return bindings;
}

void ValueSources::consider(const Access& write, const Accesses& writes, bool same_iteration) {
  std::optional<Writer> writer = earlier_writer(write, unexplained_, same_iteration, region_);
  if (!writer) return;
  const std::optional<bool> known = unexplained_.scope.decide(writer->condition, Overflow::Wraps);
  if (known == false) return;
  ValueSource source{&write, std::move(*writer), same_iteration, unexplained_,
                     same_iteration ? write.scope.shared_with(unexplained_.scope) : region_};
  const Expr condition = source.writer.condition;
  if (!known) source.read.scope = source.read.scope.given(condition, true, Overflow::Wraps);
  const Reordering overwriting = source.overwriting();
  const auto overwrites = [&](const Access& other) {
    return may_be_reversed(write, other, source.region, overwriting);
  };
  if (std::ranges::any_of(writes, overwrites)) return;
  sources_.push_back(std::move(source));
  always_ = known.has_value();
  unexplained_.scope = unexplained_.scope.given(condition, false, Overflow::Wraps);
}

}  // namespace nestsmith
