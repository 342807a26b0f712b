// Cuts a vector loop's iterations into groups of lanes. A wide mark runs several groups side by side: they
// share the inner loops, and take each other statement in turn. That is what makes a register tile.

#include <nestsmith/backends/lanes.h>
#include <nestsmith/backends/native/lower/lowering.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/traverse.h>

#include <bit>

namespace nestsmith::native {
namespace {

constexpr int64_t most_unrolled_nodes = 2000;
constexpr int64_t largest_halved_body = 400;
constexpr float mostly = 0.9F;

}  // namespace

int Lowering::groups_abreast(const Loop& loop) const {
  if (!has_inner_loop(loop) && loop.marks.vector <= widest_plain_mark) return 1;
  int groups = loop.marks.vector / values_.lanes();
  while (groups > 1 && groups * size_of(loop.body) > 2 * most_unrolled_nodes) groups /= 2;
  return groups;
}

// Where masked stores are slow, the leftovers of a short body run in groups of half the lanes, a quarter, and
// so on. The loop is often entered, so the branches between those are soon predicted.
bool Lowering::avoids_masks(const Loop& loop) const {
  const auto is_plain = [](const Stmt& stmt) { return stmt->depth == 1; };
  return selector_.masks_stores_slowly() && is_hot() && size_of(loop.body) <= largest_halved_body &&
         accumulators_.empty() && std::ranges::all_of(loop.body, is_plain);
}

// The iterations from `first` on. With a mask, there is only one group.
void Lowering::lower_lanes(const Loop& loop, const Scope& inside, const Value& first, int count, Reg mask) {
  const int lanes = values_.lanes();
  std::vector<Group> groups;
  for (int done = 0; done < count; done += lanes) {
    const Live live{std::min(lanes, count - done), mask};
    const bool is_reversed = plan_->runs_backward() && mask == no_reg;
    const Value offsets = is_reversed ? Value{.constant = done + live.count - 1, .stride = -1}
                                      : Value{.constant = done, .stride = 1};
    groups.push_back({live, {{loop.var, {values_.add_scaled(offsets, first, 1)}}}});
  }
  const Override running(live_, {});
  enter(groups.front());
  const Override abreast(abreast_, groups.size() > 1 ? std::span(groups) : std::span<Group>());
  lower_block(loop.body, inside);
}

void Lowering::enter(const Group& group) {
  live_ = group.live;
  for (const auto& [name, named] : group.locals) names_[name] = named;
}

void Lowering::lower_abreast(const Stmt& stmt) {
  bool is_common = stmt->has_loop;
  for_each_expr(stmt, [&](const Expr& expr) { is_common = is_common && !plan_->varies(expr); });
  if (is_common) {
    enter(abreast_.front());
    return lower_statement(stmt);
  }
  const std::span<Group> groups = abreast_;
  const Override alone(abreast_, {});
  for (Group& group : groups) {
    enter(group);
    lower_statement(stmt);
    if (is_declaration(stmt)) group.locals.emplace_back(name_of(stmt), *names_.find(name_of(stmt)));
  }
}

// The loop runs at least once.
void Lowering::lower_groups(const Loop& loop, const Value& lo, const Value& hi) {
  const int lanes = values_.lanes();
  const int step = lanes * groups_abreast(loop);
  const Scope inside = inside_of(loop);
  const auto full_step = [&](const Value& first) { lower_lanes(loop, inside, first, step); };
  const auto partial_group = [&](const Value& first, const Value& count) {
    const Value lane = values_.cast({.stride = 1}, Type::I32);
    lower_lanes(loop, inside, first, lanes, values_.apply(Op::Lt, lane, values_.cast(count, Type::I32)).lo);
  };

  const Value trips = values_.add_scaled(hi, lo, -1);
  const float steps_guessed = std::max(1.0F, estimated_trips(loop, trips) / static_cast<float>(step));
  if (trips.is_integer_constant() && trips.constant > 0) {
    const int64_t steps = trips.constant / step;
    const int64_t groups = trips.constant / lanes;
    const auto start = [&](int64_t index) { return values_.add_scaled(lo, Value::integer(index), step); };
    const bool is_short = trips.constant <= limits::vector_width && groups <= most_unrolled_groups &&
                          groups * size_of(loop.body) <= most_unrolled_nodes;
    if (steps <= 1 || is_short) {
      for (int64_t index = 0; index < steps; ++index) full_step(start(index));
    } else {
      counted_loop(loop, lo, start(steps), step, steps_guessed, full_step);
    }
    auto rest = static_cast<int>(trips.constant % step);
    // Masked stores are slow, and narrow cells have none.
    if (!is_short && steps > 0 && rest % lanes != 0 && is_repeatable(loop)) rest += lanes - rest % lanes;
    while (rest > 0) {
      const bool halves = rest % lanes != 0 && avoids_masks(loop);
      const int count = !halves        ? rest
                        : rest > lanes ? rest - rest % lanes
                                       : static_cast<int>(std::bit_floor<unsigned>(rest));
      lower_lanes(loop, inside, values_.add_scaled(hi, Value::integer(rest), -1), count);
      rest -= count;
    }
    return;
  }
  if (fits_i32(loop.lo) && fits_i32(loop.hi) && scope_.range(loop.hi - loop.lo).hi <= lanes) {
    return partial_group(lo, trips);
  }

  const auto bits_of_trips = [&](int bits) { return values_.apply(Op::BitAnd, trips, Value::integer(bits)); };
  const auto start_before_end = [&](const Value& count) {
    return Value::scalar(Type::I64, values_.in_register(values_.add_scaled(hi, count, -1)));
  };
  const Value beyond_steps = bits_of_trips(step - 1);
  const Value end = start_before_end(beyond_steps);
  open_if(Cond::Lt, lo, end, mostly);
  builder_.explain(BlockCause::Kind::HasGroup, &loop, step);
  counted_loop(loop, lo, end, step, steps_guessed, full_step);
  builder_.close_if();
  const int narrowest = avoids_masks(loop) ? 1 : lanes;
  for (int count = step / 2; count >= narrowest; count /= 2) {
    open_if(Cond::Ne, bits_of_trips(count), {}, 0.5F);
    builder_.explain(BlockCause::Kind::HasHalf, &loop, count);
    lower_lanes(loop, inside, start_before_end(bits_of_trips(2 * count - 1)), count);
    builder_.close_if();
  }
  if (narrowest == 1) return;
  const Value rest = step == lanes ? beyond_steps : bits_of_trips(lanes - 1);
  open_if(Cond::Ne, rest, {}, mostly);
  builder_.explain(BlockCause::Kind::HasRest, &loop, lanes);
  partial_group(step == lanes ? end : start_before_end(rest), rest);
  builder_.close_if();
}

}  // namespace nestsmith::native
