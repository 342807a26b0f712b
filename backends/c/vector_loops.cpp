#include <nestsmith/backends/c/invariant_loads.h>
#include <nestsmith/backends/c/tmps_as_lets.h>
#include <nestsmith/backends/c/vector_loops.h>
#include <nestsmith/backends/lanes.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/storage.h>

#include <bit>

namespace nestsmith::c {
namespace {

constexpr int64_t most_nodes_abreast = 4000;
// C compilers keep all that the statements of a long body share, for which there are too few registers.
constexpr int64_t most_innermost_nodes_abreast = 400;
// The difference of two such bounds cannot overflow.
constexpr Interval subtractable_bounds = {-(int64_t{1} << 61), int64_t{1} << 61};

// As many as native code runs, since that is what a schedule was timed with.
int iterations_abreast(const Loop& loop, int lanes, int register_bytes) {
  int count = loop.marks.vector;
  if (!has_inner_loop(loop) && count <= widest_plain_mark) count = std::min(count, register_bytes / 4);
  const int64_t most_nodes = has_inner_loop(loop) ? most_nodes_abreast : most_innermost_nodes_abreast;
  while (count > lanes && count / lanes * size_of(loop.body) > most_nodes) count /= 2;
  return std::max(count, lanes);
}

bool is_array(const Stmt& stmt) { return stmt.as<Buffer>() != nullptr && !stmt.as<Buffer>()->dims.empty(); }

bool declares_array(const Block& block) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) { found |= is_array(stmt); });
  return found;
}

// Each lane has its own copy of an array, so the arrays get a last dimension, which `slot` indexes.
Block with_slots(Block block, Scope scope, Name slot, int slots) {
  for (size_t i = 0; i < block.size(); ++i) {
    const Stmt stmt = block[i];
    block[i] = map_parts(stmt, {}, [&](const Block& inner) {
      return with_slots(inner, scope.inside(stmt, inner), slot, slots);
    });
    scope = scope.after(stmt);
    if (!is_array(stmt)) continue;
    Buffer wider = *stmt.as<Buffer>();
    wider.dims.push_back(integer(slots));
    const Block rest = with_cells_mapped(std::span(block).subspan(i + 1), wider.name, wider.name, scope,
                                         [&](Exprs cell, const Scope&) {
                                           cell.push_back(variable(slot));
                                           return cell;
                                         });
    block[i] = statement(wider, stmt->where);
    std::ranges::copy(rest, block.begin() + i + 1);
  }
  return block;
}

bool calls_library(const Block& block) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const Expr& expr) {
      for_each_node(expr, [&](const Expr& node) {
        found |= node.as<Call>() != nullptr ||
                 (node.as<Apply>() != nullptr && is_library_function(node.as<Apply>()->op));
      });
    });
  });
  return found;
}

}  // namespace

// The first tries have lanes of 8 and 16 bits, which are enough for much work on bytes.
bool VectorLoopWriter::write_as_vectors(const Loop& loop, bool threaded) {
  if (!scope_->range(loop.lo).within(subtractable_bounds) ||
      !scope_->range(loop.hi).within(subtractable_bounds))
    return false;
  const Scope around = *scope_;
  const Stmt whole = stmt_;
  shares_buffers_ = threaded;
  for (const Type mask_type : {Type::U8, Type::I16, Type::I32, Type::I64}) {
    const int lanes = prelude_.register_bytes() / bytes_of(mask_type);
    if (is_narrow(mask_type) && lanes > loop.marks.vector) continue;
    const Body::Mark start = body_.mark();
    const Prelude earlier = prelude_;
    const Attempt attempt = write_groups(loop, {std::min(lanes, loop.marks.vector), mask_type, threaded});
    scope_ = around;
    stmt_ = whole;
    if (attempt == Attempt::Written) return true;
    body_.rewind(start);
    prelude_ = earlier;
    if (attempt == Attempt::Refused) break;
  }
  return false;
}

VectorLoopWriter::Attempt VectorLoopWriter::write_groups(const Loop& loop, Shape shape) {
  const int step = iterations_abreast(loop, shape.lanes, prelude_.register_bytes());
  const Interval extent = loop.lo->pure() && loop.hi->pure() ? scope_->range(loop.hi - loop.lo) : Interval{};
  const Text lo = named(value(loop.lo), "start");
  const Text hi = extent.is_point() ? Text() : named(value(loop.hi), "end");
  const Text whole =
      extent.is_point()
          ? value(loop.lo + extent.lo / step * step)
          : named(infix(Op::Sub, hi, infix(Op::Mod, infix(Op::Sub, hi, lo), index_literal(step))), "whole");
  hoisted_.clear();
  for (const Expr& read : invariant_loads(loop, *scope_))
    hoisted_.emplace_back(read, named(value(read), "fixed"));

  // Even where no step is whole, this finds out whether the lanes fit.
  const Body::Mark start = body_.mark();
  const size_t earlier_checks = checks_so_far();
  const int64_t groups = extent.hi / shape.lanes;
  if (shape.threaded) {
    prelude_.need(Prelude::Part::OpenMp);
    body_.line("NS_OPENMP(omp parallel for)");
  } else if (extent.is_point() && groups <= most_unrolled_groups && !has_inner_loop(loop)) {
    body_.line("NS_UNROLL");
  }
  body_.open(fmt::format("for (int64_t {0} = {1}; {0} < {2}; {0} += {3})", body_.name(loop.var), lo.code,
                         whole.code, step));
  const Attempt attempt = write_abreast(loop, shape, std::vector(step / shape.lanes, shape.lanes));
  body_.close();
  if (shape.threaded && checks_so_far() != earlier_checks) return Attempt::Refused;
  if (attempt != Attempt::Written) return attempt;
  if (extent.hi < step) body_.rewind(start);
  if (extent.is_point()) return write_known_rest(loop, shape, extent.lo - extent.lo % step, extent.lo % step);
  return write_unknown_rest(loop, shape, whole, hi, std::min<int64_t>(step - 1, extent.hi));
}

// Narrower vectors, unlike masks, leave a tile fit for registers. But each would repeat the calls or the
// loops.
VectorLoopWriter::Attempt VectorLoopWriter::write_known_rest(const Loop& loop, Shape shape, int64_t done,
                                                             int64_t rest) {
  if (rest <= 0) return Attempt::Written;
  std::vector<int> widths(rest / shape.lanes, shape.lanes);
  auto odd = static_cast<unsigned>(rest % shape.lanes);
  const bool fills_a_register = std::has_single_bit(odd) && odd * bytes_of(shape.mask_type) >= 16;
  std::optional<Text> live;
  if (odd != 0 && !fills_a_register && (has_inner_loop(loop) || calls_library(loop.body))) {
    widths.push_back(shape.lanes);
    live = index_literal(std::exchange(odd, 0));
  }
  for (; odd > 1; odd -= widths.back()) widths.push_back(static_cast<int>(std::bit_floor(odd)));

  Attempt attempt = Attempt::Written;
  if (!widths.empty()) {
    open_at(loop, "", value(loop.lo + done).code);
    attempt = write_abreast(loop, shape, widths, live);
    body_.close();
  }
  if (odd == 1) {
    open_at(loop, "", value(loop.lo + (done + rest - 1)).code);
    scope_ = scope_->inside(loop);
    loops_.push_back(loop.var);
    statements(loop.body);
    loops_.pop_back();
    body_.close();
  }
  return attempt;
}

// Each bit of the number that is left has its own code, and the lowest ones share a mask.
VectorLoopWriter::Attempt VectorLoopWriter::write_unknown_rest(const Loop& loop, Shape shape,
                                                               const Text& from, const Text& end,
                                                               int64_t most) {
  if (most <= 0) return Attempt::Written;
  const Text rest = named(infix(Op::Sub, end, from), "rest");
  const auto bits_below = [&](int64_t bit) { return infix(Op::BitAnd, rest, index_literal(bit - 1)); };
  Attempt worst = Attempt::Written;
  for (int64_t count = std::bit_floor<uint64_t>(most); count >= shape.lanes; count /= 2) {
    open_at(loop, fmt::format("if ({0} > 0 && ({0} & {1}) != 0)", rest.code, count),
            infix(Op::Sub, end, bits_below(2 * count)).code);
    worst = std::max(worst, write_abreast(loop, shape, std::vector(count / shape.lanes, shape.lanes)));
    body_.close();
  }
  open_at(loop, fmt::format("if ({0} > 0 && ({0} & {1}) != 0)", rest.code, shape.lanes - 1),
          infix(Op::Sub, end, bits_below(shape.lanes)).code);
  worst = std::max(worst, write_abreast(loop, shape, {shape.lanes}, bits_below(shape.lanes)));
  body_.close();
  return worst;
}

void VectorLoopWriter::open_at(const Loop& loop, std::string_view header, const std::string& index) {
  body_.open(header);
  body_.line("const int64_t {} = {};", body_.name(loop.var), index);
}

VectorLoopWriter::Attempt VectorLoopWriter::write_abreast(const Loop& loop, Shape shape,
                                                          const std::vector<int>& widths,
                                                          const std::optional<Text>& live) {
  const Scope around = std::exchange(*scope_, scope_->inside(loop));
  const Name slot = declares_array(loop.body) ? Name(body_.fresh("ns_slot")) : Name();
  if (!slot.empty()) scope_ = scope_->inside(slot, integer(0), integer(loop.marks.vector));
  const auto fresh = [&](Name tmp) { return Name(body_.fresh("ns_" + tmp.str())); };
  const Block body = slot.empty() ? with_tmps_as_lets(loop.body, fresh)
                                  : with_slots(loop.body, *scope_, slot, loop.marks.vector);
  group_.emplace(VectorOps(prelude_, shape.lanes), shape.mask_type, loop.var, &loop.body, *scope_);
  VectorOps& ops = group_->ops;
  group_->strides[loop.var] = 1;
  group_->starts_even = loop.lo.as_int().value_or(1) % 2 == 0;
  const std::string first = body_.name(loop.var);
  body_.give_copies(loop.var);
  if (!slot.empty()) {
    group_->strides[slot] = 1;
    body_.give_copies(slot);
  }
  abreast_.clear();
  int offset = 0;
  for (const int width : widths) {
    body_.select_copy(abreast_.size());
    if (offset != 0) body_.line("const int64_t {} = {} + {};", body_.name(loop.var), first, offset);
    if (!slot.empty()) body_.line("const int64_t {} = {};", body_.name(slot), offset);
    abreast_.push_back({width});
    offset += width;
  }
  if (live) {
    const Text mask = ops.apply(Op::Lt, {ops.ramp(1, shape.mask_type), ops.splat(*live, shape.mask_type)});
    abreast_.back().tail = kept(mask, "live");
  }
  enter(0);
  loops_.push_back(loop.var);
  in_lanes(body);
  loops_.pop_back();
  body_.forget_copies();
  scope_ = around;
  const Attempt attempt =
      group_->is_refused ? Attempt::Refused : (ops.too_wide() ? Attempt::TooWide : Attempt::Written);
  group_.reset();
  return attempt;
}

void VectorLoopWriter::enter(size_t member) {
  body_.select_copy(member);
  group_->ops.set_lanes(abreast_[member].lanes);
  group_->mask = abreast_[member].tail;
  group_->is_tail = group_->mask.has_value();
}

// Groups that run side by side share the inner loops, and take each other statement in turn.
void VectorLoopWriter::in_lanes(const Block& block) {
  for (const Stmt& original : block) {
    if (group_->is_refused || group_->ops.too_wide()) return;
    const Stmt stmt = map_parts(original, [&](const Expr& expr) { return without_calls(expr); }, {});
    const Scope before = *scope_;
    const Scope unguarded = group_->unguarded;
    const auto write = [&] {
      stmt_ = original;
      scope_ = before;
      group_->unguarded = unguarded;
      std::visit([this](const auto& kind) { in_lanes(kind); }, stmt->kind);
    };
    bool is_shared = stmt->has_loop;
    for_each_expr(stmt, [&](const Expr& expr) { is_shared = is_shared && stride_of(expr) == 0; });
    if (is_shared || is_alone_) {
      write();
    } else {
      if (is_declaration(stmt) && !is_array(stmt)) body_.give_copies(name_of(stmt));
      is_alone_ = true;
      for (size_t member = 0; member < abreast_.size(); ++member) {
        enter(member);
        write();
      }
      is_alone_ = false;
      enter(0);
    }
    scope_ = before.after(stmt);
    group_->unguarded = unguarded.after(stmt);
  }
}

void VectorLoopWriter::in_lanes(const Let& let) {
  const std::optional<int64_t> stride = stride_of(let.value);
  group_->strides[let.name] = stride;
  if (stride) return declare(let);
  const Text vector = lanes(let.value);
  group_->lane_types[let.name] = vector.type;
  body_.line("const {} {} = {};", group_->ops.type_name(vector.type), body_.name(let.name), vector.code);
}

void VectorLoopWriter::in_lanes(const Buffer& tmp) {
  group_->is_refused |= !tmp.dims.empty() && (shares_buffers_ || tmp.dims.size() > limits::rank);
  if (!tmp.dims.empty()) return;
  group_->lane_types[tmp.name] = loaded(tmp.type);
  body_.line("{} {} = {{0}};", group_->ops.type_name(loaded(tmp.type)), body_.name(tmp.name));
}

void VectorLoopWriter::in_lanes(const If& branch) {
  const Scope unguarded = group_->unguarded;
  if (stride_of(branch.condition) != 0) {
    const Text mask = kept(lanes(branch.condition), "condition");
    guarded(branch.condition, mask, true, [&] { in_lanes(branch.then_body); });
    group_->unguarded = unguarded;
    if (!branch.else_body.empty())
      guarded(branch.condition, mask, false, [&] { in_lanes(branch.else_body); });
    return;
  }
  const Scope around = *scope_;
  const auto arm = [&](const Block& block, bool holds) {
    scope_ = around.given(branch.condition, holds);
    group_->unguarded = unguarded.given(branch.condition, holds);
    in_lanes(block);
  };
  body_.open(fmt::format("if ({})", value(branch.condition).code));
  arm(branch.then_body, true);
  if (!branch.else_body.empty()) body_.reopen("else");
  arm(branch.else_body, false);
  body_.close();
}

void VectorLoopWriter::in_lanes(const Loop& loop) {
  group_->is_refused |= stride_of(loop.lo) != 0 || stride_of(loop.hi) != 0;
  if (group_->is_refused) return;
  const Text lo = value(loop.lo);
  open_loop(loop.var, lo, named(value(loop.hi), "end"));
  scope_ = scope_->inside(loop);
  group_->unguarded = group_->unguarded.inside(loop);
  loops_.push_back(loop.var);
  in_lanes(loop.body);
  loops_.pop_back();
  body_.close();
}

void VectorLoopWriter::store_in_variable(const Store& store) {
  VectorOps& ops = group_->ops;
  const Type type = scope_->buffer(store.buffer)->type;
  const Expr cell = load(store.buffer, type);
  Text result = ops.truncate(lanes(stored_value(store, cell), loaded(type)), type);
  if (group_->guards > 0) result = ops.select(*group_->mask, result, lanes(cell, loaded(type)));
  body_.line("{} = {};", body_.name(store.buffer), result.code);
}

void VectorLoopWriter::store_in_turn(const Store& store,
                                     const std::function<Text(const std::string&)>& target) {
  const Text results = kept(lanes(store.value), "value");
  const std::string lane = body_.invent("lane");
  body_.line("NS_UNROLL");
  body_.open(fmt::format("for (int {0} = 0; {0} < {1}; {0}++)", lane, group_->ops.lanes()));
  if (group_->mask) body_.line("if ({}[{}] == 0) continue;", group_->mask->code, lane);
  assign(store, target(lane), VectorOps::lane_of(results, lane, store.value.type()));
  body_.close();
}

void VectorLoopWriter::in_lanes(const Store& store) {
  if (group_->lane_types.find(store.buffer) != nullptr) return store_in_variable(store);
  VectorOps& ops = group_->ops;
  const Type type = scope_->buffer(store.buffer)->type;
  if (std::ranges::all_of(store.indices, [&](const Expr& index) { return stride_of(index) == 0; })) {
    // Compilers keep partial results for an integer reduction, and know instructions that are made for it.
    group_->is_refused |= store.update && !is_float(type);
    Text target = cell(store.buffer, store.indices, true);
    return store_in_turn(store, [&](const std::string&) { return target; });
  }
  LaneCells cells = cells_of(store.buffer, store.indices, true);
  // Earlier lanes may change what the subscripts read.
  if (!std::ranges::all_of(store.indices, [](const Expr& index) { return index->pure(); }))
    cells.first = named(cells.first, "at");
  if (!cells.has_stride(1)) {
    if (cells.offsets) cells.offsets = kept(*cells.offsets, "offsets");
    return store_in_turn(store, [&](const std::string& lane) {
      const Text step = cells.offsets ? VectorOps::lane_of(*cells.offsets, lane, Type::I64)
                                      : infix(Op::Mul, Text::of("(int64_t)" + lane, Type::I64), cells.stride);
      return element(cells.array, type, {infix(Op::Add, cells.first, step)});
    });
  }
  const Type lane = is_narrow(type) && is_narrow(group_->mask_type)
                        ? std::max(group_->mask_type, bytes_of(type) == 2 ? Type::I16 : Type::U8)
                        : loaded(type);
  Text result = lanes(stored_value(store, load(store.buffer, type, store.indices)), lane);
  std::optional<Text> mask = group_->mask;
  if (mask && !shares_buffers_ && is_private(store.buffer) && !mask_for(store.buffer, store.indices))
    result = ops.select(*std::exchange(mask, {}), result, ops.load(cells, lane, {}));
  body_.line("{}", ops.store(cells, result, mask));
}

}  // namespace nestsmith::c
