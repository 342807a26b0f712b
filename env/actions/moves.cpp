#include <nestsmith/env/actions/moves.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/step_reader.h>

namespace nestsmith {
namespace {

bool holds_a_loop(const LoopRoles& loop) { return !loop.is_innermost(); }
bool holds_even_loops(const LoopRoles& loop) { return holds_a_loop(loop) && !loop.holds_ragged_loop; }
bool is_scalar(const LoopRoles& loop) { return loop.site->loop().marks.vector == 0; }
bool is_plain_innermost(const LoopRoles& loop) { return loop.is_innermost() && is_scalar(loop); }
bool has_fixed_trips(const LoopRoles& loop) { return loop.has_fixed_trips && is_scalar(loop); }
bool has_parts(const LoopRoles& loop) { return loop.site->descendants > 1 && !loop.has(LoopRole::Inner); }
bool has_branch(const LoopRoles& loop) { return loop.has_branch; }
bool follows_a_loop(const LoopRoles& loop) {
  return loop.site->position > 0 && (*(loop.site->stmt - 1))->has_loop;
}
bool is_perfectly_nested(const LoopRoles& loop) { return loop.outer->inner == &loop; }

template <int64_t Trips>
bool outer_trips_above(const LoopRoles& loop) {
  return is_perfectly_nested(loop) && loop.outer->trips > Trips;
}

constexpr auto move_rules = std::to_array<MoveRule>({
    {"split L by 4", Proof::Needless, Effect::Groups, 4, 1, is_scalar},
    {"split L by 8", Proof::Needless, Effect::Groups, 8, 1, is_scalar},
    {"split L by 16", Proof::Needless, Effect::Groups, 16, 1, is_scalar},
    {"split L by 32", Proof::Needless, Effect::Groups, 32, 1, is_scalar},
    {"split L by 64", Proof::Needless, Effect::Groups, 64, 1, is_scalar},
    {"split L by 256 tail bound", Proof::Needless, Effect::Groups, 256, 0, is_scalar},
    {"interchange OUTER L", Proof::Swap, Effect::Swaps},
    {"tile OUTER L by 4 16", Proof::Swap, Effect::Tiles, 16, 3, outer_trips_above<4>},
    {"tile OUTER L by 16 16", Proof::Swap, Effect::Tiles, 16, 3, outer_trips_above<16>},
    {"tile OUTER L by 64 64 tail bound", Proof::Swap, Effect::Tiles, 64, 0, outer_trips_above<64>},
    {"fuse L NEXT", Proof::Fuse, Effect::Rewrites, 0, 0, nullptr, MoveRule::early},
    {"distribute L", Proof::Distribute, Effect::Offsets, 0, 0, has_parts, MoveRule::early},
    {"unroll L", Proof::Needless, Effect::Keeps, 0, MoveRule::every_trip, has_fixed_trips},
    {"unroll L by 2", Proof::Needless, Effect::Groups, 2, 2, is_plain_innermost, MoveRule::early},
    {"unroll L by 4", Proof::Needless, Effect::Groups, 4, 4, is_plain_innermost, MoveRule::early},
    {"unroll L by 8", Proof::Needless, Effect::Groups, 8, 8, is_plain_innermost, MoveRule::early},
    {"unroll_jam L by 2", Proof::Jam, Effect::Groups, 2, 2, holds_even_loops, MoveRule::early},
    {"unroll_jam L by 4", Proof::Jam, Effect::Groups, 4, 4, holds_even_loops, MoveRule::early},
    {"unroll_jam L by 8", Proof::Jam, Effect::Groups, 8, 8, holds_even_loops, MoveRule::early},
    {"vectorize L", Proof::Vectorize, Effect::Keeps, 1, 0, is_plain_innermost},
    {"shift L by 1", Proof::Needless, Effect::Enables, 1, 0, follows_a_loop, MoveRule::early},
    {"skew L by 1 along OUTER", Proof::Skew, Effect::Offsets, 1, 0, is_perfectly_nested, MoveRule::early},
    {"unswitch L", Proof::Own, Effect::Offsets, 1, 1, has_branch},
    {"cache WRITTEN at L", Proof::Needless, Effect::Stages},
    {"cache READ1 at L", Proof::Needless, Effect::Stages},
    {"cache READ2 at L", Proof::Needless, Effect::Stages},
    {"compute_at PRODUCED L", Proof::ComputeAt, Effect::Rewrites, 1, 0, nullptr, MoveRule::early},
    {"expand LOCAL along L", Proof::Own, Effect::Enables, 1, 0, holds_a_loop},
});

bool has_sizes(const Outline& outline) { return !outline.kernel()->sizes.empty(); }
bool is_relaxed(const Outline& outline) { return outline.kernel()->relaxed; }
bool has_code(const Outline& outline) { return !outline.sites().empty(); }

bool has_tmp_array(const Outline& outline) {
  return std::ranges::any_of(
      outline.sites(), [](const Site& site) { return site.is<Buffer>() && !site.buffer().dims.empty(); });
}

bool is_conditional(const Expr& expr) {
  if (expr->depth == 1) return false;
  const auto* apply = expr.as<Apply>();
  const bool chooses =
      apply != nullptr && (apply->op == Op::Select || apply->op == Op::Min || apply->op == Op::Max);
  bool found = expr->has_call || (chooses && apply->args[0]->pure() && apply->args[0]->mentions != 0);
  for_each_child(expr, [&](const Expr& child) { found = found || is_conditional(child); });
  return found;
}

bool has_conditional(const Outline& outline) {
  return std::ranges::any_of(outline.sites(), [](const Site& site) {
    bool found = site.is<If>();
    if (site.is<Store>() || site.is<Let>())
      for_each_expr(*site.stmt, [&](const Expr& expr) { found = found || is_conditional(expr); });
    return found;
  });
}

const std::array<Name, loop_role_names.size()>& role_placeholders() {
  static const RoleNames names = [] {
    RoleNames all;
    std::ranges::transform(loop_role_names, all.begin(), [](std::string_view name) { return Name(name); });
    return all;
  }();
  return names;
}

size_t role_of(Name placeholder) {
  return std::ranges::find(role_placeholders(), placeholder) - role_placeholders().begin();
}

}  // namespace

StepPattern::StepPattern(std::string_view line) {
  Tokens tokens(line);
  prototype_ = read_step(tokens, StepList::builtin()).step;
  kind_ = StepList::builtin().find(prototype_->info().name);
  fields_ = prototype_->fields();
  for (const Field& field : fields_) {
    for (const Name name : field.names()) roles_.set(role_of(name));
  }
}

std::unique_ptr<Step> StepPattern::filled(const RoleNames& names) const {
  std::unique_ptr<Step> step = kind_->make();
  auto source = fields_.begin();
  for (const Field& field : step->fields()) {
    std::visit([&]<class T>(T* slot) { *slot = *std::get<T*>(source++->slot); }, field.slot);
    for (Name& name : field.names()) name = names[role_of(name)];
  }
  return step;
}

std::span<const LoopMove> loop_moves() {
  static const std::vector<LoopMove> moves = [] {
    std::vector<LoopMove> all;
    all.reserve(move_rules.size());
    for (const MoveRule& rule : move_rules) all.push_back({rule});
    return all;
  }();
  return moves;
}

std::span<const KernelMove> kernel_moves() {
  static const std::array moves = {KernelMove{"specialize", Effect::Keeps, has_sizes},
                                   KernelMove{"simplify", Effect::Keeps, has_code, 400},
                                   KernelMove{"contract", Effect::Rewrites, is_relaxed},
                                   KernelMove{"optimize_conditionals", Effect::Offsets, has_conditional, 50},
                                   KernelMove{"inline_all", Effect::Rewrites, has_tmp_array, 0},
                                   KernelMove{"inline_all duplicate", Effect::Rewrites, has_tmp_array, 0},
                                   KernelMove{"compress_all", Effect::Rewrites, has_tmp_array, 50},
                                   KernelMove{"eliminate_dead_stores", Effect::Keeps, has_tmp_array, 200}};
  return moves;
}

}  // namespace nestsmith
