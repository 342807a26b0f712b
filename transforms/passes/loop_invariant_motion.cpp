// Moves what is the same in every iteration of a loop to just before it, from the innermost loops out.
// Something that could fault moves only if the first iteration was sure to reach it, and then under a test
// that there is one.

#include <nestsmith/ir/analysis/dependence.h>
#include <nestsmith/ir/name_map.h>
#include <nestsmith/transforms/passes/pass_steps.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/functions.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/transforms/rewrite/values.h>

namespace nestsmith {
namespace {

class InvariantMotion {
 public:
  InvariantMotion(const Stmt& stmt, const Scope& scope, ValueNames& names)
      : stmt_(stmt), loop_(*stmt.as<Loop>()), outside_(scope), before_(scope), names_(names) {
    mark(loop_.var, Change::Declared);
    for (const Name buffer : written_buffers(loop_.body)) mark(buffer, Change::Stored);
    for_each_stmt(loop_.body, [&](const Stmt& inner) {
      if (is_declaration(inner) || inner.as<Loop>() != nullptr) mark(name_of(inner), Change::Declared);
    });
  }

  Block result() && {
    Loop loop = loop_;
    loop.body = in(loop_.body, outside_.inside(loop_), true);
    if (moved_.empty()) return {stmt_};
    if (!loop.body.empty()) moved_.push_back(statement(std::move(loop), stmt_->where));
    return needs_guard_ ? guarded(lt(loop_.lo, loop_.hi), std::move(moved_)) : std::move(moved_);
  }

 private:
  enum class Change : uint8_t { None, Declared, Stored };

  void mark(Name name, Change change) {
    changes_[name] = change;
    changing_bits_ |= name.bit();
  }

  // `reached` says that every iteration runs this block.
  Block in(const Block& block, Scope scope, bool reached) {
    Block kept;
    for (const Stmt& stmt : block) {
      if (moves_whole(stmt, reached)) {
        before_ = before_.after(moved_.emplace_back(stmt));
        if (stmt.as<Let>() != nullptr) changes_[name_of(stmt)] = Change::None;
      } else {
        // A copy may pass on a cell that has no value, which a let may not.
        const Expr* copied = may_copy_unwritten(stmt, scope) ? &stmt.as<Store>()->value : nullptr;
        const auto on_expr = [&](const Expr& expr) {
          return &expr == copied ? in_operands(expr, scope, reached) : in(expr, scope, reached);
        };
        const auto on_block = [&](const Block& inner) { return in(inner, scope.inside(stmt, inner), false); };
        kept.push_back(stmt.as<Buffer>() != nullptr ? stmt : map_parts(stmt, on_expr, on_block));
      }
      scope = scope.after(stmt);
    }
    return kept;
  }

  Expr in(const Expr& expr, const Scope& scope, bool reached) {
    if (!is_invariant(expr) || !is_worth_naming(expr, scope)) return in_operands(expr, scope, reached);
    const auto same = std::ranges::find(named_, expr, &std::pair<Expr, Expr>::first);
    if (same != named_.end()) return same->second;
    if (!may_go_before(expr, reached)) return in_operands(expr, scope, reached);
    named_.emplace_back(expr, names_.bind(Name("invariant"), expr, moved_));
    before_ = before_.after(moved_.back());
    return named_.back().second;
  }

  Expr in_operands(const Expr& expr, const Scope& scope, bool reached) {
    if (expr->depth == 1) return expr;
    return names_.named_operands(
        expr, [&](const Expr& child, bool always) { return in(child, scope, reached && always); });
  }

  bool moves_whole(const Stmt& stmt, bool reached) {
    const auto may_move = [&](const Expr& expr) {
      return is_invariant(expr) && calls_are_movable(*outside_.kernel(), expr);
    };
    if (const auto* let = stmt.as<Let>()) return may_move(let->value) && may_go_before(let->value, reached);
    const auto* store = stmt.as<Store>();
    if (store == nullptr || !reached || store->update || changes_[store->buffer] != Change::Stored ||
        !may_move(store->value) || !std::ranges::all_of(store->indices, may_move)) {
      return false;
    }
    const auto uses_buffer = [&](const auto& part) { return mentions(part, store->buffer); };
    return std::ranges::count_if(loop_.body, uses_buffer) == 1 && !uses_buffer(loop_.lo) &&
           !uses_buffer(loop_.hi) && makes_sure_of_a_trip();
  }

  bool may_go_before(const Expr& expr, bool reached) {
    return expr->pure() || (reached && always_runs()) || is_safe_to_evaluate(expr, before_) ||
           (reached && makes_sure_of_a_trip());
  }

  bool always_runs() {
    if (!always_runs_) always_runs_ = outside_.proves(lt(loop_.lo, loop_.hi));
    return *always_runs_;
  }

  // The guard works out the bounds once more, which is too dear if they call.
  bool makes_sure_of_a_trip() {
    if (always_runs()) return true;
    needs_guard_ = !loop_.lo->has_call && !loop_.hi->has_call;
    return needs_guard_;
  }

  bool is_invariant(const Expr& expr) {
    if ((expr->mentions & changing_bits_) == 0) return true;
    if (const auto* var = expr.as<Var>()) return changes_[var->name] == Change::None;
    bool invariant = true;
    for_each_child(expr, [&](const Expr& child) { invariant = invariant && is_invariant(child); });
    const auto* read = expr.as<Load>();
    if (!invariant || read == nullptr) return invariant;
    const Change change = changes_[read->buffer];
    return change == Change::None || (change == Change::Stored && is_left_alone(*read));
  }

  // In an independent loop, a cell can only have been written by the iteration that reads it.
  bool is_left_alone(const Load& cell) {
    if (!is_recorded_independent(loop_)) return false;
    const auto known = std::ranges::find(left_alone_, cell, &std::pair<Load, bool>::first);
    if (known != left_alone_.end()) return known->second;
    const Accesses accesses = accesses_to({&cell.buffer, 1}, loop_.body, outside_.inside(loop_));
    const bool changes = std::ranges::any_of(accesses, [&](const Access& read) {
      return !read.writes && *read.indices == cell.indices &&
             std::ranges::any_of(accesses, [&](const Access& write) {
               return write.writes && may_flow(write, read, outside_);
             });
    });
    return left_alone_.emplace_back(cell, !changes).second;
  }

  const Stmt& stmt_;
  const Loop& loop_;
  const Scope& outside_;
  Scope before_;  // after what has been moved
  ValueNames& names_;
  NameMap<Change> changes_;
  uint64_t changing_bits_ = 0;
  Block moved_;
  std::vector<std::pair<Expr, Expr>> named_;
  std::vector<std::pair<Load, bool>> left_alone_;
  std::optional<bool> always_runs_;
  bool needs_guard_ = false;
};

Block with_invariants_moved(const Block& block, Scope scope, ValueNames& names) {
  Block result;
  for (const Stmt& stmt : block) {
    const Stmt inner = !stmt->has_loop ? stmt : map_parts(stmt, {}, [&](const Block& body) {
      return with_invariants_moved(body, scope.inside(stmt, body), names);
    });
    append(result,
           inner.as<Loop>() != nullptr ? InvariantMotion(inner, scope, names).result() : Block{inner});
    scope = scope.after(stmt);
  }
  return result;
}

struct LoopInvariantMotion : WholeKernel {
  static constexpr StepInfo info{
      "loop_invariant_motion", "Moves values, loads, calls and stores that do not change out of their loops.",
      3};

  static Kernel apply(const Outline& outline, std::monostate) {
    ValueNames names(names_in_use(outline));
    Block body = with_invariants_moved(outline.kernel()->body, outline.top_scope(), names);
    return with_stage_on(outline.kernel().with_body(names.finished(std::move(body))),
                         Stage::InvariantHoisting);
  }
};

}  // namespace

StepKind loop_invariant_motion_step() { return define<LoopInvariantMotion>(); }

}  // namespace nestsmith
