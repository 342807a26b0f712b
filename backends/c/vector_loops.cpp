#include <nestsmith/backends/c/invariant_loads.h>
#include <nestsmith/backends/c/vector_loops.h>
#include <nestsmith/ir/traverse.h>

#include <bit>

namespace nestsmith::c {
namespace {

// A loop of no more groups is unrolled, so that the cells of a tile can stay in registers.
constexpr int64_t most_unrolled_groups = 8;
// The difference of two such bounds cannot overflow.
constexpr Interval subtractable_bounds = {-(int64_t{1} << 61), int64_t{1} << 61};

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

// The first try has lanes of 16 bits, which are enough for much work on bytes.
bool VectorLoopWriter::write_as_vectors(const Loop& loop, bool threaded) {
  if (!scope_->range(loop.lo).within(subtractable_bounds) ||
      !scope_->range(loop.hi).within(subtractable_bounds))
    return false;
  const Scope around = *scope_;
  const Stmt whole = stmt_;
  shares_buffers_ = threaded;
  for (const Type mask_type : {Type::I16, Type::I32, Type::I64}) {
    const int lanes = prelude_.register_bytes() / bytes_of(mask_type);
    if (mask_type == Type::I16 && lanes > loop.marks.vector) continue;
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
  const std::string var = body_.name(loop.var);
  const auto extent = loop.lo->pure() && loop.hi->pure() ? (loop.hi - loop.lo).as_int() : std::nullopt;
  const bool ends_in_pieces = extent && (*extent % shape.lanes == 0 || !calls_library(loop.body));
  const Text lo = named(value(loop.lo), "start");
  const Text hi = ends_in_pieces ? Text() : named(value(loop.hi), "end");
  const Text whole =
      ends_in_pieces
          ? value(loop.lo + *extent / shape.lanes * shape.lanes)
          : named(infix(Op::Sub, hi, infix(Op::Mod, infix(Op::Sub, hi, lo), index_literal(shape.lanes))),
                  "whole");
  hoisted_.clear();
  for (const Expr& read : invariant_loads(loop, *scope_))
    hoisted_.emplace_back(read, named(value(read), "fixed"));
  // Even where no group is whole, this finds out whether the lanes fit.
  const Body::Mark start = body_.mark();
  const size_t earlier_checks = checks_so_far();
  if (shape.threaded) {
    prelude_.need(Prelude::Part::OpenMp);
    body_.line("NS_OPENMP(omp parallel for)");
  } else if (extent && *extent / shape.lanes <= most_unrolled_groups) {
    body_.line("NS_UNROLL");
  }
  body_.open(
      fmt::format("for (int64_t {0} = {1}; {0} < {2}; {0} += {3})", var, lo.code, whole.code, shape.lanes));
  Attempt attempt = write_group(loop, shape);
  body_.close();
  if (shape.threaded && checks_so_far() != earlier_checks) return Attempt::Refused;
  if (attempt != Attempt::Written) return attempt;
  if (extent && *extent < shape.lanes) body_.rewind(start);
  if (ends_in_pieces) return write_leftovers(loop, shape, *extent);

  body_.open(fmt::format("if ({} < {})", whole.code, hi.code));
  body_.line("const int64_t {} = {};", var, whole.code);
  attempt = write_group(loop, shape, hi);
  body_.close();
  return attempt;
}

// Narrower vectors, unlike masks, leave a tile fit for registers.
VectorLoopWriter::Attempt VectorLoopWriter::write_leftovers(const Loop& loop, Shape shape, int64_t extent) {
  Attempt worst = Attempt::Written;
  for (int64_t left = extent % shape.lanes; left > 0; left -= shape.lanes) {
    shape.lanes = static_cast<int>(std::bit_floor(static_cast<uint64_t>(left)));
    body_.open("");
    body_.line("const int64_t {} = {};", body_.name(loop.var), value(loop.lo + (extent - left)).code);
    if (shape.lanes > 1) {
      worst = std::max(worst, write_group(loop, shape));
    } else {
      scope_ = scope_->inside(loop);
      loops_.push_back(loop.var);
      statements(loop.body);
      loops_.pop_back();
    }
    body_.close();
  }
  return worst;
}

VectorLoopWriter::Attempt VectorLoopWriter::write_group(const Loop& loop, Shape shape,
                                                        const std::optional<Text>& end) {
  const Scope around = std::exchange(*scope_, scope_->inside(loop));
  group_.emplace(VectorOps(prelude_, shape.lanes), shape.mask_type, loop.var, *scope_, end.has_value());
  VectorOps& ops = group_->ops;
  group_->strides[loop.var] = 1;
  if (end) {
    const Text left = ops.splat(infix(Op::Sub, *end, value(variable(loop.var))), shape.mask_type);
    group_->mask = kept(ops.apply(Op::Lt, {ops.ramp(1, shape.mask_type), left}), "live");
  }
  loops_.push_back(loop.var);
  in_lanes(loop.body);
  loops_.pop_back();
  scope_ = around;
  const Attempt attempt =
      group_->is_refused ? Attempt::Refused : (ops.too_wide() ? Attempt::TooWide : Attempt::Written);
  group_.reset();
  return attempt;
}

void VectorLoopWriter::in_lanes(const Block& block) {
  for (const Stmt& stmt : block) {
    if (group_->is_refused || group_->ops.too_wide()) return;
    stmt_ = stmt;
    const Scope before = *scope_;
    const Scope unguarded = group_->unguarded;
    std::visit([this](const auto& kind) { in_lanes(kind); }, stmt->kind);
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
  group_->is_refused |= !tmp.dims.empty();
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
  if (group_->mask) result = ops.select(*group_->mask, result, lanes(cell, loaded(type)));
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
    const Text target = cell(store.buffer, store.indices, true);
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
  const Type lane = is_narrow(type) && group_->mask_type == Type::I16 ? Type::I16 : loaded(type);
  Text result = lanes(stored_value(store, load(store.buffer, type, store.indices)), lane);
  std::optional<Text> mask = group_->mask;
  if (mask && !shares_buffers_ && is_private(store.buffer) && !mask_for(store.buffer, store.indices))
    result = ops.select(*std::exchange(mask, {}), result, ops.load(cells, lane, {}));
  body_.line("{}", ops.store(cells, result, mask));
}

}  // namespace nestsmith::c
