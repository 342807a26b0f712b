// Code that changes the cell which controls it, so that a test, a bound or a subscript has another value if
// it is worked out again, or at another time.

#include <nestsmith/fuzz/generator/motifs/motifs.h>

namespace nestsmith::generator {
namespace {

class FeedbackDraft {
 public:
  FeedbackDraft(Generator& g, Dice at, Array& state)
      : g_(g), at_(at), state_(g.fitted(state, g.loops_for(at["loops"], state.dims.size()))) {}

  Block draw() {
    const uint64_t form = at_["form"].below(8);
    if (form < 2 && g_.place.trips * 8 <= Generator::max_trips && g_.may(Feature::DataBounds))
      return bounded_loop();
    if (form == 2 && g_.may(Feature::Gathers)) return moving_subscript();
    if (!g_.may(Feature::Guards)) return concatenated(use(0), {change()});
    return form < 6 ? two_arms() : repeated_test();
  }

 private:
  // Plain enough for a solver to reason about.
  Expr test(bool holds) {
    const Expr zero = number(0, state_.type());
    return at_["sense"].percent(50) == holds ? operation(Op::Gt, {state_.read(), zero})
                                             : le(state_.read(), zero);
  }

  Stmt change() {
    const Dice at = at_["change"];
    if (at["negates"].percent(35) && g_.may(Feature::InPlace))
      return store(state_, number(1, state_.type()) - state_.read());
    return at["literal"].percent(50) ? store(state_, number(at["value"].pick({-1, 0, 1, 2}), state_.type()))
                                     : write_to(g_, at, state_);
  }

  Block use(uint64_t variant) {
    const Cell cell = result_cell(g_, variant);
    return {store(cell, filler(g_, at_["use"][variant], cell.type()))};
  }

  Block in_either_order(Block rest) {
    rest.insert(at_["changes first"].percent(60) ? rest.begin() : rest.end(), change());
    return rest;
  }

  Block bounded_loop() {
    const Index bound = g_.index_from(at_["bound"], state_.read(), {7});
    const Range range =
        at_["start"].percent(30) ? Range{bound, fixed_index(8)} : Range{fixed_index(0), bound};
    const Body body = [&] {
      return g_.nest(at_["inner"], std::vector(at_["nested"].percent(20) ? 1 : 0, Bound{2}),
                     [&] { return use(0); });
    };
    if (at_["two loops"].percent(25))
      return {g_.loop(range, [&] { return in_either_order(body()); }),
              g_.loop(range, [&] { return use(1); })};
    return {g_.loop(range, [&] { return in_either_order(body()); })};
  }

  Block moving_subscript() {
    const Cell cell =
        g_.fitted(g_.argument(Role::InOut, 1, 2), {g_.index_from(at_["subscript"], state_.read(), {5})});
    Block out{write_to(g_, at_["first"], cell), change()};
    return concatenated(std::move(out), at_["reads"].percent(50)
                                            ? Block{store(result_cell(g_, 0), cell.read())}
                                            : Block{write_to(g_, at_["second"], cell)});
  }

  Block two_arms() {
    Block changing = in_either_order(at_["longer"].percent(40) ? use(0) : Block());
    Block other = changing.size() == 1 || at_["has else"].percent(60) ? use(1) : Block();
    if (!other.empty() && at_["swapped"].percent(30)) std::swap(changing, other);
    return {g_.branch(at_, test(true), std::move(changing), std::move(other))};
  }

  // The second test seems to repeat the first, or to rule it out. A value passes from under one to the other.
  Block repeated_test() {
    const bool is_local = at_["local"].percent(50) && g_.may(Feature::Temporaries);
    const Cell passed = is_local ? Cell{&g_.new_array(at_["array"], Role::Tmp, {})}
                                 : g_.fitted(g_.argument(Role::InOut, 0, 2), {});
    Block out;
    if (is_local)
      out = {statement(g_.declaration(*passed.array)),
             store(passed, g_.literal(at_["start"], passed.type()))};
    Block first{store(passed, filler(g_, at_["passed"], passed.type()))};
    const Stmt second =
        g_.branch(at_["second"], test(at_["same"].percent(40)), {store(result_cell(g_, 0), passed.read())});
    const uint64_t layout = at_["layout"].below(3);
    if (layout != 0) first.push_back(change());
    if (layout == 1) first.push_back(second);
    out.push_back(g_.branch(at_["first"], test(true), std::move(first)));
    if (layout == 0) out.push_back(change());
    if (layout != 1) out.push_back(second);
    return out;
  }

  Generator& g_;
  Dice at_;
  Cell state_;
};

}  // namespace

Block feedback_nest(Generator& g, Dice at) {
  const size_t depth = usual_depth(g, at["deep"].percent(25) ? 2 : 1);
  const size_t rank = at["moves"].percent(65) ? depth : at["rank"].below(depth);
  Array& state =
      at["integers"].percent(60) ? g.index_argument(Role::InOut, rank) : g.argument(Role::InOut, rank, 0);
  std::vector<Bound> extents = g.extents(depth);
  // A short nest leaves room for a loop with a loaded bound.
  if (g.at_default_sizes(extents.back()) > 16 && at["short"].percent(60))
    extents.back() = {at["extent"].between(5, 12)};
  return g.nest(at["nest"], extents, [&] { return FeedbackDraft(g, at, state).draw(); });
}

}  // namespace nestsmith::generator
