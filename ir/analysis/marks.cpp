#include <nestsmith/ir/analysis/frame.h>
#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/name_map.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

// Inside a vector loop, the lanes take each trip of an inner loop together, and each statement of a trip
// together. Gives the order in which the second access's lane overtakes the first's.
Formula overtakes(const AccessPair& pair, const Scope& body) {
  std::vector<Affine> first_trips;
  std::vector<Affine> second_trips;
  for (const LoopRange& loop : common_loops(pair.first, pair.second, body)) {
    first_trips.push_back(pair.at_first(loop.var));
    first_trips.back().add(pair.encoder.value(loop.lo, pair.first_instance()), -1);
    second_trips.push_back(pair.at_second(loop.var));
    second_trips.back().add(pair.encoder.value(loop.lo, pair.second_instance()), -1);
  }
  first_trips.push_back(Affine::number(pair.second.precedes(pair.first) ? 1 : 0));
  second_trips.emplace_back();
  return lexically_less(second_trips, first_trips);
}

// Drops the accesses to each buffer that has the loop's variable itself as one subscript throughout. That
// takes one look at each access, where the general test takes one at each pair.
void drop_separated_buffers(Accesses& accesses, Name var) {
  const Expr index = variable(var);
  NameMap<uint32_t> other_dims;
  for (const Access& access : accesses) {
    uint32_t& others = other_dims[access.buffer];
    for (size_t dim = 0; dim < access.indices->size(); ++dim)
      others |= (*access.indices)[dim] != index ? 1U << dim : 0;
  }
  std::erase_if(accesses, [&](const Access& access) {
    return std::popcount(other_dims[access.buffer]) < std::ssize(*access.indices);
  });
}

using MarkedLoopMap = std::function<Loop(const Stmt&, const Scope&)>;

// Maps the marked loops that `is_settled` does not vouch for, given the hash of each with all that is known
// around it.
class MarkedLoops {
 public:
  MarkedLoops(std::function<bool(uint64_t)> is_settled, MarkedLoopMap map)
      : is_settled_(std::move(is_settled)), map_(std::move(map)) {}

  Kernel in(const Kernel& kernel) {
    if (std::ranges::none_of(kernel->body, [](const Stmt& stmt) { return stmt->has_marks; })) return kernel;
    kernel_ = &kernel;
    uint64_t context = hash_combine(kernel->sizes.size(), kernel->assumptions.size());
    for (const Function& function : kernel->functions) context = hash_combine(context, function.body->hash);
    std::optional<Block> body = in(kernel->body, context);
    return body ? kernel.with_body(std::move(*body)) : kernel;
  }

 private:
  // A declaration that was passed, or a statement and the block of it that was entered.
  struct Passed {
    const Stmt* stmt;
    const Block* block;
    std::optional<Scope> scope;
  };

  // Scopes are built only for the loops that need a proof.
  Scope scope_after(size_t count) {
    size_t built = count;
    while (built > 0 && !path_[built - 1].scope) --built;
    Scope scope = built > 0 ? *path_[built - 1].scope : Scope(*kernel_);
    for (Passed& passed : std::span(path_).subspan(built, count - built)) {
      scope = passed.block != nullptr ? scope.inside(*passed.stmt, *passed.block) : scope.after(*passed.stmt);
      passed.scope = scope;
    }
    return scope;
  }

  std::optional<Block> in(const Block& block, uint64_t context) {
    const size_t outer = path_.size();
    std::optional<Block> mapped;
    for (const Stmt& stmt : block) {
      if (is_declaration(stmt)) {
        context = hash_combine(context, stmt->hash);
        path_.push_back({&stmt, nullptr});
      } else if (const std::optional<Stmt> changed = stmt->has_marks ? in(stmt, context) : std::nullopt) {
        if (!mapped) mapped = block;
        (*mapped)[&stmt - block.data()] = *changed;
      }
    }
    path_.resize(outer);
    return mapped;
  }

  std::optional<Stmt> in(const Stmt& stmt, uint64_t context) {
    uint64_t inner_context = hash_combine(context, name_of(stmt).hash());
    for_each_expr(stmt, [&](const Expr& expr) { inner_context = hash_combine(inner_context, expr->hash); });
    std::array<std::optional<Block>, 2> blocks;
    size_t count = 0;
    for_each_block(stmt, [&](const Block& block) {
      path_.push_back({&stmt, &block});
      blocks[count] = in(block, inner_context + count);
      ++count;
      path_.pop_back();
    });
    std::optional<Stmt> result;
    if (blocks[0] || blocks[1]) {
      count = 0;
      result = map_parts(stmt, {}, [&](const Block& block) { return blocks[count++].value_or(block); });
    }

    const auto* loop = stmt.as<Loop>();
    if (loop == nullptr || !loop->written_marks().any() || is_settled_(hash_combine(context, stmt->hash)))
      return result;
    const Stmt current = result.value_or(stmt);
    Loop proved = map_(current, scope_after(path_.size()));
    if (proved.marks == loop->marks && proved.unproven == loop->unproven) return result;
    return statement(std::move(proved), stmt->where);
  }

  std::function<bool(uint64_t)> is_settled_;
  MarkedLoopMap map_;
  const Kernel* kernel_ = nullptr;
  std::vector<Passed> path_;
};

// Calls `fail`, if there is one, with the conflict and the marks that it rules out.
Loop with_proved_marks(Loop loop, Marks wanted, const Scope& scope,
                       const std::function<void(const Conflict&, Marks)>& fail) {
  const bool explains = static_cast<bool>(fail);
  loop.marks = wanted;
  loop.unproven = {};
  if (wanted.parallel || wanted.independent) {
    const std::optional<Conflict> conflict = carried_conflict(loop, scope, explains);
    if (!conflict) return loop;
    loop.marks = {wanted.vector};
    if (explains) fail(*conflict, Marks{0, wanted.parallel, wanted.independent});
  }
  if (wanted.vector == 0) return loop;
  if (const std::optional<Conflict> conflict = vector_conflict(loop, wanted.vector, scope, explains)) {
    loop.marks.vector = 0;
    if (explains) fail(*conflict, Marks{wanted.vector});
  }
  return loop;
}

}  // namespace

std::optional<Conflict> vector_conflict(const Loop& loop, int lanes, const Scope& scope, bool wants_witness) {
  const Scope body = scope.inside(loop);
  const bool innermost = std::ranges::none_of(loop.body, [](const Stmt& stmt) { return stmt->has_loop; });
  const auto may_reverse = [&](const Access& first, const Access& second, const Distances& distances) {
    // Back ends may ignore a mark, so even in a relaxed kernel it must not reorder floats.
    const std::optional<Op> a = first.update();
    const std::optional<Op> b = second.update();
    if (a && b && updates_commute(*a, *b, first.scope.buffer(first.buffer)->type, false)) return false;
    const int64_t distance = distances.along(loop.var).value_or(1);
    return distance > 0 && distance < lanes && (!innermost || second.precedes(first));
  };
  const auto reverses = [&](const AccessPair& pair) {
    Formula formula = overtakes(pair, body);
    return std::move(formula.also(pair.in_one_group(loop, lanes)));
  };
  return find_conflict(dependent_accesses(loop.body, body), scope,
                       {may_reverse, reverses, false, wants_witness});
}

std::optional<Conflict> carried_conflict(const Loop& loop, const Scope& scope, bool wants_witness) {
  Reordering any_order = carried_by(loop.var);
  any_order.reductions_commute = false;
  any_order.wants_witness = wants_witness;
  Accesses accesses = dependent_accesses(loop.body, scope.inside(loop));
  drop_separated_buffers(accesses, loop.var);
  // Order within an iteration does not matter here, so the repeats that unrolling leaves can go.
  constexpr size_t most_compared = 1000;
  Accesses distinct;
  for (Access& access : accesses) {
    const auto is_alike = [&](const Access& kept) {
      return kept.buffer == access.buffer && kept.writes == access.writes &&
             *kept.indices == *access.indices &&
             kept.scope.frame().nearest_control() == access.scope.frame().nearest_control();
    };
    const auto compared = std::span(distinct).first(std::min(distinct.size(), most_compared));
    if (std::ranges::none_of(compared, is_alike)) distinct.push_back(std::move(access));
  }
  return find_conflict(distinct, scope, any_order);
}

Kernel settle_marks(const Kernel& kernel) {
  const auto settle = [](const Stmt& stmt, const Scope& scope) {
    const Loop& loop = *stmt.as<Loop>();
    const Marks wanted = loop.written_marks();
    Loop proved = with_proved_marks(loop, wanted, scope, [&](const Conflict& conflict, Marks failed) {
      if (!conflict.certain) return;
      const std::string mark = failed.vector != 0 ? fmt::format("vector {}", failed.vector)
                               : failed.parallel  ? "parallel"
                                                  : "independent";
      throw Error(fmt::format("loop {} cannot be marked '{}': {}", loop.var, mark, conflict.describe()),
                  stmt->where);
    });
    proved.unproven = {wanted.vector - proved.marks.vector, wanted.parallel && !proved.marks.parallel,
                       wanted.independent && !proved.marks.independent};
    return proved;
  };
  return MarkedLoops([](uint64_t) { return false; }, settle).in(kernel);
}

Kernel reprove_marks(const Kernel& kernel, const Kernel& before) {
  std::vector<uint64_t> settled;
  const auto record = [&](uint64_t key) {
    settled.push_back(key);
    return true;
  };
  MarkedLoops(record, {}).in(before);
  std::ranges::sort(settled);

  const auto prove = [](const Stmt& stmt, const Scope& scope) {
    const Loop& loop = *stmt.as<Loop>();
    return with_proved_marks(loop, loop.marks, scope, nullptr);
  };
  return MarkedLoops([&](uint64_t key) { return std::ranges::binary_search(settled, key); }, prove)
      .in(kernel);
}

}  // namespace nestsmith
