#include <nestsmith/ir/analysis/claims.h>
#include <nestsmith/ir/analysis/encoder.h>
#include <nestsmith/ir/traverse.h>
#include <algorithm>

namespace nestsmith {
namespace {

std::shared_ptr<Frame> frame_below(const std::shared_ptr<const Frame>& parent, Frame::Kind kind, Name name) {
  auto frame = std::make_shared<Frame>();
  frame->kind = kind;
  frame->depth = parent->depth + 1;
  frame->name = name;
  frame->top = parent->top;
  frame->control = parent->nearest_control();
  frame->parent = parent;
  return frame;
}

// Can `state`, which adds a claim to an encoder, be shown never to hold here? If so, `opposite` gives the
// condition that does.
template <class Opposite, class State>
bool refutes(const Scope& scope, Overflow facts, const Opposite& opposite, const State& state) {
  const Frame& frame = scope.frame();
  Encoder encoder(frame, frame.top->sizes, facts);
  const Instance here{&frame, 0};
  encoder.assume_reached(here);
  encoder.require(state(encoder, here));
  if (!encoder.solve(Effort::Quick).empty()) return false;
  if (ClaimLog* log = ClaimLog::current()) log->proofs.push_back({scope, opposite()});
  return true;
}

}  // namespace

Scope::Scope(const Kernel& kernel, Sizes sizes) {
  struct Root {
    Frame frame;
    std::optional<Frame::Top> top;
  };
  const auto root = std::make_shared<Root>();
  root->frame.top = &root->top.emplace(Frame::Top{kernel, sizes});
  frame_ = std::shared_ptr<const Frame>(root, &root->frame);
}

Scope Scope::inside(const Loop& loop) const { return inside(loop.var, loop.lo, loop.hi); }

Scope Scope::inside(Name var, const Expr& lo, const Expr& hi) const {
  auto frame = frame_below(frame_, Frame::Kind::Loop, var);
  frame->first = lo;
  frame->second = hi;
  // Any range will do for a loop that never runs.
  const int64_t first = range(lo).lo;
  const int64_t end = range(hi).hi;
  frame->range = {first, end > first ? end - 1 : first};
  return Scope(std::move(frame));
}

Scope Scope::given(const Expr& condition, bool holds, Overflow overflow) const {
  auto frame = frame_below(frame_, Frame::Kind::Guard, {});
  frame->first = condition;
  frame->holds = holds;
  frame->overflow = overflow;
  return Scope(std::move(frame));
}

Scope Scope::at_operand(const Apply& apply, size_t position) const {
  if (position == 0 || !is_lazy(apply.op)) return *this;
  return given(apply.args[0], apply.op != Op::Or && position == 1, Overflow::Wraps);
}

Scope Scope::inside(const Stmt& stmt, const Block& block) const {
  const auto* branch = stmt.as<If>();
  if (branch == nullptr) return inside(std::get<Loop>(stmt->kind));
  auto frame = frame_below(frame_, Frame::Kind::Guard, {});
  frame->first = branch->condition;
  frame->holds = &block == &branch->then_body;
  if (!branch->else_body.empty()) frame->declaration = stmt;
  return Scope(std::move(frame));
}

Scope Scope::after(const Stmt& stmt) const {
  const auto* let = stmt.as<Let>();
  if (let != nullptr ? is_float(let->value.type()) : stmt.as<Buffer>() == nullptr) return *this;
  auto frame = frame_below(frame_, let != nullptr ? Frame::Kind::Let : Frame::Kind::Tmp, name_of(stmt));
  frame->declaration = stmt;
  if (let != nullptr) {
    frame->first = let->value;
    frame->range = range(let->value);
  }
  return Scope(std::move(frame));
}

Scope Scope::shared_with(const Scope& other) const {
  const auto* mine = &frame_;
  const auto* theirs = &other.frame_;
  while (*mine != *theirs) {
    auto*& deeper = (*mine)->depth >= (*theirs)->depth ? mine : theirs;
    deeper = &(*deeper)->parent;
  }
  return Scope(*mine);
}

Scope Scope::at_current_sizes() const {
  std::vector<const Frame*> frames;
  for (const Frame* frame = frame_.get(); frame->depth > 0; frame = frame->parent.get())
    frames.push_back(frame);
  Scope scope(kernel(), Sizes::Current);
  std::ranges::reverse(frames);
  for (const Frame* frame : frames) {
    scope = frame->kind == Frame::Kind::Loop    ? scope.inside(frame->name, frame->first, frame->second)
            : frame->kind == Frame::Kind::Guard ? scope.given(frame->first, frame->holds, frame->overflow)
                                                : scope.after(frame->declaration);
  }
  return scope;
}

Interval Scope::range(const Expr& expr) const {
  if (ClaimLog* log = ClaimLog::current()) log->ranges.push_back({*this, expr});
  return frame_->range_of(expr);
}

bool Scope::is_index_arithmetic(const Expr& expr) const { return frame_->is_index_arithmetic(expr); }

bool Scope::cannot_wrap(const Expr& expr, Overflow overflow) const {
  return range(expr) != Interval{} || (overflow == Overflow::Absent && is_index_arithmetic(expr));
}

bool Scope::may_overflow(const Expr& expr) const {
  bool found = false;
  for_each_node(expr, [&](const Expr& node) {
    found = found || (node->depth > 1 && is_index_arithmetic(node) && range(node) == Interval{});
  });
  return found;
}

const Expr* Scope::let_value(Name name) const {
  const Frame* frame = frame_->find(name);
  return frame != nullptr && frame->kind == Frame::Kind::Let ? &frame->first : nullptr;
}

bool Scope::proves(const Expr& condition, Overflow overflow) const {
  if (range(condition).lo == 1) return true;
  return sampled(condition, *frame_).where(false) == 0 &&
         refutes(
             *this, Overflow::Absent, [&] { return condition; },
             [&](Encoder& encoder, Instance here) {
               return encoder.condition(condition, false, here, overflow);
             });
}

bool Scope::proves_le(const Expr& a, const Expr& b, Overflow overflow) const {
  if (a == b || range(a).hi <= range(b).lo) return true;
  return !is_seen_to_exceed(a, b, *frame_) &&
         refutes(
             *this, Overflow::Absent, [&] { return le(a, b); },
             [&](Encoder& encoder, Instance here) {
               const Affine low = encoder.value(b, here, overflow);
               return std::move(Formula().less(low, encoder.value(a, here, overflow)));
             });
}

std::optional<bool> Scope::decide(const Expr& condition, Overflow overflow) const {
  if (const Interval known = range(condition); known.is_point()) return known.lo != 0;
  const Samples seen = sampled(condition, *frame_);
  for (const bool value : {true, false}) {
    if (seen.where(!value) == 0 &&
        refutes(
            *this, Overflow::Absent, [&] { return value ? condition : negation(condition); },
            [&](Encoder& encoder, Instance here) {
              return encoder.condition(condition, !value, here, overflow);
            })) {
      return value;
    }
  }
  return std::nullopt;
}

bool Scope::proves_unreachable() const {
  return refutes(
      *this, Overflow::Absent, [&] { return boolean(false); }, [](Encoder&, Instance) { return Formula(); });
}

bool Scope::proves_in_bounds(const Expr& index, const Expr& extent) const {
  const Interval values = range(index);
  const bool may_be_low = values.lo < 0;
  const bool may_be_high = values.hi >= range(extent).lo;
  if (!may_be_low && !may_be_high) return true;
  const auto in_bounds = [&] { return both(le(integer(0), index), lt(index, extent)); };
  return refutes(*this, Overflow::Wraps, in_bounds, [&](Encoder& encoder, Instance here) {
    const Affine value = encoder.value(index, here, Overflow::Wraps);
    Formula low;
    Formula high;
    if (may_be_low) low.less(value, {});
    if (may_be_high) high.at_most(encoder.value(extent, here, Overflow::Wraps), value);
    if (may_be_low && may_be_high) return std::move(Formula().one_of(alternatives(low, high)));
    return may_be_low ? low : high;
  });
}

const Buffer* Scope::buffer(Name name) const { return frame_->buffer(name); }

const Kernel& Scope::kernel() const { return frame_->top->kernel; }

}  // namespace nestsmith
