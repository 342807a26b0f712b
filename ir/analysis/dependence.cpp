#include <nestsmith/ir/analysis/dependence.h>
#include <nestsmith/ir/analysis/work_limit.h>
#include <nestsmith/ir/text/print.h>

#include <algorithm>
#include <utility>

namespace nestsmith {
namespace {

// After a conflict that is not certain, the search for one that is goes on for this many queries.
constexpr int queries_for_a_witness = 12;
// In the solver's rows.
constexpr int64_t cost_of_distances = 4;
constexpr int64_t cost_of_a_query = 100;
// A second or two of work, where no pair needs the solver.
constexpr int64_t most_pairs_of_accesses = 25000000;

class PairQuery {
 public:
  PairQuery(const Access& first, const Access& second, const Scope& region, const Reordering& reordering,
            Sizes sizes)
      : encoder_(region.frame(), sizes), pair_{first, second, encoder_}, region_(region) {
    encoder_.assume_reached(pair_.first_instance());
    encoder_.assume_reached(pair_.second_instance());
    Formula same_cell;
    const Frame* around = first.scope.frame().find(first.buffer);
    for (; around != nullptr && around->depth > region.frame().depth; around = around->control) {
      if (around->kind == Frame::Kind::Loop)
        same_cell.equal(pair_.at_first(around->name), pair_.at_second(around->name));
    }
    for (size_t dim = 0; dim < first.indices->size(); ++dim) {
      subscripts_.push_back(encoder_.value((*first.indices)[dim], pair_.first_instance()));
      same_cell.equal(subscripts_.back(), encoder_.value((*second.indices)[dim], pair_.second_instance()));
    }
    encoder_.require(std::move(same_cell));
    encoder_.require(reordering.reverses(pair_));
  }

  [[nodiscard]] bool is_impossible(Effort effort = Effort::Full) const {
    return encoder_.solve(effort).empty();
  }

  // A run that goes out of bounds is in error anyway, so only cells that exist count.
  std::optional<Conflict> conflict_in_bounds() {
    const Exprs& dims = pair_.first.scope.buffer(pair_.first.buffer)->dims;
    for (size_t dim = 0; dim < dims.size(); ++dim) {
      const Affine extent = encoder_.value(dims[dim], pair_.first_instance());
      encoder_.require(std::move(Formula().at_most({}, subscripts_[dim]).less(subscripts_[dim], extent)));
    }
    std::vector<Affine> sizes;
    for (const Size& size : region_.kernel()->sizes) sizes.push_back(pair_.at_first(size.name));

    const Solution solution = encoder_.solve();
    if (solution.empty()) return std::nullopt;
    Conflict conflict{pair_.first, pair_.second, solution.found() && encoder_.is_real(solution.point)};
    if (!conflict.certain) return conflict;
    conflict.first_at = indices(pair_.first_instance(), solution);
    conflict.second_at = indices(pair_.second_instance(), solution);
    conflict.sizes = region_.kernel()->sizes;
    for (size_t i = 0; i < sizes.size(); ++i)
      conflict.sizes[i].value = static_cast<int64_t>(sizes[i].at(solution.point));
    return conflict;
  }

 private:
  std::vector<Size> indices(Instance at, const Solution& solution) {
    std::vector<Size> values;
    for (const Frame* frame = at.frame->nearest_control(); frame != nullptr; frame = frame->control) {
      if (frame->kind != Frame::Kind::Loop) continue;
      values.push_back(
          {frame->name, static_cast<int64_t>(encoder_.value(frame->name, at).at(solution.point))});
    }
    std::ranges::reverse(values);
    return values;
  }

  Encoder encoder_;
  AccessPair pair_;
  const Scope& region_;
  std::vector<Affine> subscripts_;
};

std::optional<Conflict> conflict_between(const Access& first, const Access& second, const Scope& region,
                                         const Reordering& reordering, bool wants_witness) {
  PairQuery general(first, second, region, reordering, Sizes::Any);
  if (general.is_impossible(wants_witness ? Effort::Full : Effort::Moderate)) return std::nullopt;
  if (!wants_witness) return Conflict{first, second, false};
  // A witness at the sizes that the user has in mind is the easiest to follow.
  if (!region.kernel()->sizes.empty()) {
    std::optional<Conflict> here =
        PairQuery(first, second, region, reordering, Sizes::Current).conflict_in_bounds();
    if (here && here->certain) return here;
  }
  return general.conflict_in_bounds();
}

bool form_a_pair(const Access& first, const Access& second) {
  return first.buffer == second.buffer && (first.writes || second.writes);
}

bool may_conflict(const Access& first, const Access& second, const Reordering& reordering) {
  if (reordering.concerns && !reordering.concerns(first, second)) return false;
  const std::optional<Op> a = first.update();
  const std::optional<Op> b = second.update();
  return !reordering.reductions_commute || !a || !b ||
         !updates_commute(*a, *b, first.scope.buffer(first.buffer)->type, first.scope.kernel()->relaxed);
}

bool distances_may_reverse(const Access& first, const Access& second, const Scope& region,
                           const Reordering& reordering) {
  const Distances distances(first, second, region);
  return distances.may_share_a_cell() && reordering.may_reverse(first, second, distances);
}

// They are sorted by buffer.
void check_pair_count(std::span<const Access* const> accesses) {
  int64_t writes = 0;
  int64_t all = 0;
  Name buffer;
  for (const Access* access : accesses) {
    if (std::exchange(buffer, access->buffer) != access->buffer) writes = all = 0;
    writes += access->writes ? 1 : 0;
    if (writes * ++all > most_pairs_of_accesses) {
      throw Error(fmt::format("{} has more pairs of accesses to compare than the limit of {}", buffer,
                              most_pairs_of_accesses));
    }
  }
}

std::string actor_of(const Access& access) {
  const Stmt& stmt = *access.stmt;
  if (const auto* branch = stmt.as<If>()) return fmt::format("'if {}'", branch->condition);
  if (stmt.as<Loop>() != nullptr) return fmt::format("a bound of loop {}", name_of(stmt));
  return fmt::format("{}{}", stmt.as<Let>() != nullptr ? "let " : "", name_of(stmt));
}

std::string_view verb_of(const Access& access) {
  return access.update() ? "updates" : access.writes ? "writes" : "reads";
}

std::string values_text(std::string_view before, std::span<const Size> values, std::string_view after) {
  std::string text;
  for (const Size& each : values)
    text += fmt::format("{}{}={}", text.empty() ? before : ", ", each.name, each.value);
  return text.empty() ? text : text.append(after);
}

}  // namespace

Formula AccessPair::ordered_by(const Exprs& keys, bool backward) const {
  std::vector<Affine> earlier;
  std::vector<Affine> later;
  for (const Expr& key : keys) {
    earlier.push_back(encoder.value(key, first_instance()));
    later.push_back(encoder.value(key, second_instance()));
  }
  return backward ? lexically_less(later, earlier) : lexically_less(earlier, later);
}

AccessPair AccessPair::followed_by(const Access& third, const Scope& region) const {
  const AccessPair later{second, third, encoder, second_number, second_number + 1};
  encoder.assume_reached(later.second_instance());
  encoder.require(later.in_program_order(region));
  return later;
}

Affine AccessPair::gap(size_t dim) const {
  const Affine from = encoder.value((*first.indices)[dim], first_instance());
  return encoder.value((*second.indices)[dim], second_instance()) - from;
}

Formula AccessPair::same_cell() const {
  Formula formula;
  for (size_t dim = 0; dim < first.indices->size(); ++dim) formula.zero.push_back(gap(dim));
  return formula;
}

Formula AccessPair::in_one_group(const Loop& loop, int64_t count, bool whole) const {
  const Affine lo = encoder.value(loop.lo, first_instance());
  const Affine earlier = at_first(loop.var);
  const Affine later = at_second(loop.var);
  const Affine group = lo + encoder.quotient(earlier - lo, count) * count;
  Formula formula;
  if (whole) formula.at_most(group + count, encoder.value(loop.hi, first_instance()));
  return std::move(formula.less(earlier, later).less(later, group + count));
}

Formula AccessPair::in_program_order(const Scope& region) const {
  std::vector<Affine> earlier;
  std::vector<Affine> later;
  for (const LoopRange& loop : common_loops(first, second, region)) {
    earlier.push_back(at_first(loop.var));
    later.push_back(at_second(loop.var));
  }
  earlier.emplace_back();
  later.push_back(Affine::number(may_follow(first, second) ? 1 : 0));
  return lexically_less(earlier, later);
}

std::string Conflict::describe() const {
  const std::string first_cell = cell_text(first.buffer, *first.indices);
  const std::string second_cell = cell_text(second.buffer, *second.indices);
  if (!certain) {
    return fmt::format("{} {} {}, and {} {} {}, which may be the same cell", actor_of(first), verb_of(first),
                       first_cell, actor_of(second), verb_of(second), second_cell);
  }
  const bool other_sizes = sizes != first.scope.kernel()->sizes;
  return fmt::format("{}{} {} {}{}, and {} {} it{}{}", other_sizes ? values_text("with ", sizes, ", ") : "",
                     actor_of(first), verb_of(first), first_cell, values_text(" at (", first_at, ")"),
                     actor_of(second), verb_of(second), first_cell == second_cell ? "" : " as " + second_cell,
                     values_text(" at (", second_at, ")"));
}

std::optional<int64_t> Conflict::distance(Name loop) const {
  const auto from = std::ranges::find(first_at, loop, &Size::name);
  const auto to = std::ranges::find(second_at, loop, &Size::name);
  if (from == first_at.end() || to == second_at.end()) return std::nullopt;
  return to->value - from->value;
}

std::optional<Conflict> find_conflict(const Accesses& accesses, const Scope& region,
                                      const Reordering& reordering) {
  std::vector<const Access*> sorted;
  sorted.reserve(accesses.size());
  for (const Access& access : accesses) sorted.push_back(&access);
  // By buffer, with writes first, so that a true dependence is the one reported.
  std::ranges::sort(sorted, {}, [](const Access* a) { return std::tuple(a->buffer.hash(), !a->writes, a); });
  check_pair_count(sorted);

  const bool is_quick = QuickVerdicts::in_force();
  const bool wants_witness = reordering.wants_witness && !is_quick;
  const auto charge = [&](int64_t rows) {
    if (is_quick) WorkLimit::spend(rows);
  };
  std::optional<Conflict> possible;
  int queries_left = queries_for_a_witness;
  auto group = sorted.begin();
  for (auto first = group; first != sorted.end(); ++first) {
    if ((*first)->buffer != (*group)->buffer) group = first;
    for (auto second = group; second != sorted.end() && form_a_pair(**first, **second); ++second) {
      if (!may_conflict(**first, **second, reordering)) continue;
      charge(cost_of_distances);
      if (!distances_may_reverse(**first, **second, region, reordering)) continue;
      if (possible && --queries_left < 0) return possible;
      charge(cost_of_a_query);
      std::optional<Conflict> conflict =
          conflict_between(**first, **second, region, reordering, wants_witness);
      if (conflict && (conflict->certain || !wants_witness)) return conflict;
      if (!possible) possible = std::move(conflict);
    }
  }
  return possible;
}

bool may_be_reversed(const Access& first, const Access& second, const Scope& region,
                     const Reordering& reordering) {
  if (reordering.concerns && !reordering.concerns(first, second)) return false;
  return distances_may_reverse(first, second, region, reordering) &&
         !PairQuery(first, second, region, reordering, Sizes::Any).is_impossible(Effort::Moderate);
}

bool updates_commute(Op a, Op b, Type element, bool relaxed) {
  const auto family = [](Op op) { return op == Op::Sub ? Op::Add : op; };
  if (family(a) != family(b)) return false;
  if (is_float(element)) return relaxed;
  return a != Op::Div && !(is_narrow(element) && (a == Op::Min || a == Op::Max));
}

Reordering any_order_of(const Scope& region, std::function<bool(const Access&, const Access&)> wanted) {
  const auto may_come_first = [region](const Access& first, const Access& second,
                                       const Distances& distances) {
    for (const LoopRange& common : common_loops(first, second, region)) {
      const std::optional<int64_t> distance = distances.along(common.var);
      if (distance != 0) return distance.value_or(1) > 0;
    }
    return may_follow(first, second);
  };
  return {may_come_first, [region](const AccessPair& pair) { return pair.in_program_order(region); }, false,
          true, std::move(wanted)};
}

bool may_precede(const Access& first, const Access& second, const Scope& region) {
  return first.precedes(second) || !common_loops(first, second, region).empty();
}

bool may_flow(const Access& write, const Access& read, const Scope& region) {
  return may_be_reversed(write, read, region,
                         any_order_of(region, [](const Access&, const Access&) { return true; }));
}

Reordering carried_by(Name loop) {
  return {[loop](const Access&, const Access&, const Distances& distances) {
            return distances.along(loop).value_or(1) > 0;
          },
          [loop](const AccessPair& pair) {
            const Affine earlier = pair.at_first(loop);
            return std::move(Formula().less(earlier, pair.at_second(loop)));
          }};
}

}  // namespace nestsmith
