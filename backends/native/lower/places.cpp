// From subscripts to addresses, with the checks that were not proved needless.

#include <nestsmith/backends/native/lower/lowering.h>
#include <nestsmith/ir/flat_subscripts.h>

namespace nestsmith::native {
namespace {

// With these bounds, the offsets of a gather's live lanes cannot overflow an i32.
constexpr int64_t most_gathered_bytes = int64_t{1} << 30U;
constexpr int64_t longest_stride = int64_t{1} << 20U;
// Leaves room for an access's own few vectors.
constexpr int64_t largest_displacement = int64_t{1} << 30U;

}  // namespace

bool Lowering::has_i32_offsets(const Storage& storage) { return storage.bytes <= most_gathered_bytes; }

// Only where none needs a check.
std::optional<Exprs> Lowering::overrunning_subscripts(const Storage& storage, const Exprs& indices) {
  std::optional<Exprs> overrunning =
      indices.empty() ? std::nullopt : as_overrunning(indices, storage.shape.back());
  for (size_t d = 0; overrunning && d < indices.size(); ++d) {
    if (!proofs_.in_bounds(scope_, indices[d], storage.buffer->dims[d])) overrunning.reset();
  }
  return overrunning;
}

Lowering::Place Lowering::locate(Name buffer, const Exprs& indices, bool writes) {
  const Storage& storage = storage_of(buffer);
  Place place{&storage, {.stride = storage.per_lane ? 1 : 0}};
  place.indices = &indices;
  // Such a store must not be moved to where it would not have run.
  if (writes && is_shared(storage)) place.safety = Safety::WhenReached;
  int64_t pitch = storage.bytes / bytes_of(place.element());
  const std::optional<Exprs> overrunning =
      plan_ != nullptr ? overrunning_subscripts(storage, indices) : std::nullopt;
  if (overrunning) place.safety = Safety::WhenReached;
  for (uint32_t d = 0; d < indices.size(); ++d) {
    const Value index = lower(overrunning ? (*overrunning)[d] : indices[d]);
    const int64_t extent = storage.shape[d];
    pitch /= std::max<int64_t>(extent, 1);
    if (!overrunning && (!index.is_integer_constant() || index.constant < 0 || index.constant >= extent)) {
      const bool proved = proofs_.in_bounds(scope_, indices[d], storage.buffer->dims[d]);
      place.safety = std::min(place.safety, proved ? Safety::WhenReached : Safety::AfterCheck);
      if (!proved) {
        check_subscript(
            index, {.name = buffer, .indices = &indices, .writes = writes, .dimension = d, .extent = extent});
      }
    }
    const int64_t stride = wrapping_product(index.stride, pitch);
    if (!index.in_vectors() && stride >= -longest_stride && stride <= longest_stride) {
      place.affine = values_.add_scaled(place.affine, index, pitch);
    } else {
      if (!place.scattered)
        place.scattered = values_.constant(has_i32_offsets(storage) ? Type::I32 : Type::I64, {});
      place.scattered =
          values_.add_scaled(*place.scattered, values_.cast(index, place.scattered->type), pitch);
    }
  }
  return place;
}

void Lowering::check_subscript(const Value& index, FaultSite site) {
  if (index.uniform() && !live_.maybe_none) {
    const Reg subscript = values_.in_register(index);
    return check(Cond::NotBelow, subscript, selector_.integer({Type::I64}, site.extent), site);
  }
  const Value lanes =
      index.form == Form::NarrowLanes ? values_.cast(index, Type::I32) : values_.in_lanes(index);
  const auto compared = [&](Op op, int64_t bound) {
    return values_.apply(op, lanes, values_.constant(lanes.type, Scalar::of(bound)));
  };
  const Value below = compared(Op::Lt, 0);
  const Value outside = values_.apply(
      Op::BitOr, below, compared(Op::Gt, std::min(site.extent - 1, Interval::of(lanes.type).hi)));
  Inst inst = selector_.test(Kind::Check, Cond::Ne, Type::I32,
                             selector_.mask_bits(restricted_to(outside).mask), no_reg);
  inst.uses[2] = lanes.lo;
  inst.uses[3] = lanes.hi;
  site.lane_bytes = bytes_of(lanes.type);
  inst.target = add_site(site);
  builder_.check(inst);
}

// Cuts the last dimension into blocks of that many cells. Gives the place's offset in its block, if that is
// fixed and the whole block is proved to exist.
std::optional<int> Lowering::offset_in_block(const Place& place, int cells) {
  if (place.indices == nullptr || place.indices->empty() || place.safety == Safety::AfterCheck)
    return std::nullopt;
  const Expr& index = place.indices->back();
  const Linear sum = terms_of(index);
  if (std::ranges::any_of(sum.terms, [&](const Term& term) { return term.factor % cells != 0; }))
    return std::nullopt;
  const auto offset = static_cast<int>((sum.constant % cells + cells) % cells);
  const Expr& extent = place.storage->buffer->dims.back();
  const bool exists = proofs_.in_bounds(scope_, index - offset, extent) &&
                      proofs_.in_bounds(scope_, index + (cells - 1 - offset), extent);
  return exists ? std::optional(offset) : std::nullopt;
}

// A register that holds `factor` times the innermost loop's counter.
Reg Lowering::induction(int64_t factor) {
  const auto found = std::ranges::find(loop_->inductions, factor, &Induction::factor);
  if (found != loop_->inductions.end()) return found->reg;
  const Reg first =
      values_.in_register(values_.add_scaled({}, Value::scalar(Type::I64, loop_->first), factor));
  return loop_->inductions.emplace_back(factor, builder_.counter(first)).reg;
}

Reg Lowering::pointer_to(const Storage& storage) {
  if (storage.borrowed) return selector_.argument_pointer(static_cast<int32_t>(storage.offset));
  return selector_.offset_pointer(no_reg, selector_.integer({Type::I64}, storage.offset), 1);
}

// Of the affine part in lane 0. Terms are added from the outermost loop in, so that each partial sum is
// computed in its own loop, and is shared by accesses that differ only further in.
Address Lowering::address_of(const Place& place, int64_t cells_further) {
  const Storage& storage = *place.storage;
  const bool reduces_strength = kernel_->runs(Stage::StrengthReduction);
  const Reuse usual = builder_.set_reuse({reduces_strength, reduces_strength});
  const int64_t size = bytes_of(place.element());
  Address address{.buffer = storage.id, .safety = place.safety};
  if (storage.borrowed) address.base = pointer_to(storage);

  const int64_t bytes = wrapping_product(wrapping_sum(place.affine.constant, cells_further), size);
  const int64_t offset = wrapping_sum(storage.borrowed ? 0 : storage.offset, bytes);
  if (offset >= -largest_displacement && offset <= largest_displacement) {
    address.disp = static_cast<int32_t>(offset);
  } else {
    address.base = selector_.offset_pointer(address.base, selector_.integer({Type::I64}, offset), 1);
  }

  for (size_t i = 0; i < place.affine.term_count; ++i) {
    const auto [reg, cells] = values_.terms_of(place.affine)[i];
    const int64_t factor = wrapping_product(cells, size);
    const bool as_index = i + 1 == place.affine.term_count && builder_.depth_of(reg) == builder_.depth();
    if (!as_index) {
      address.base = selector_.offset_pointer(address.base, reg, factor);
    } else if (Selector::is_index_scale(factor)) {
      address.index = reg;
      address.scale = static_cast<uint8_t>(factor);
    } else if (reduces_strength && loop_ != nullptr && reg == loop_->counter) {
      address.index = induction(factor);
    } else {
      address.index = selector_.by_constant(Op::Mul, {Type::I64}, reg, factor);
    }
  }
  builder_.set_reuse(usual);
  return address;
}

}  // namespace nestsmith::native
