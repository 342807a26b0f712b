// Edits that change which cells are touched, and so which dependences there are.

#include <nestsmith/fuzz/generator/mutation/mutant.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::generator {
namespace {

// A load, or with no operand the cell of a store.
struct ChosenAccess {
  Operand place;
  Buffer buffer;
  Exprs indices;
};

bool is_load(const Expr& expr) { return expr.as<Load>() != nullptr; }

std::optional<ChosenAccess> choose_load(const Mutant& m, Dice at, bool needs_subscript) {
  const auto fits = [&](const Expr& expr) {
    return is_load(expr) && !(needs_subscript && expr.as<Load>()->indices.empty());
  };
  std::optional<Operand> operand = m.choose_operand(at, fits);
  if (!operand) return std::nullopt;
  const Load read = *operand->expr.as<Load>();
  return ChosenAccess{std::move(*operand), m.buffer(read.buffer), read.indices};
}

// One with subscripts, that may move to any cell of its buffer.
std::optional<ChosenAccess> choose_movable(const Mutant& m, Dice at) {
  if (at["store"].percent(30)) {
    const std::optional<Spot> spot = m.choose_store(at);
    if (!spot || spot->store()->indices.empty() || m.data.argument(spot->store()->buffer) == nullptr)
      return std::nullopt;
    return ChosenAccess{{*spot}, m.buffer(spot->store()->buffer), spot->store()->indices};
  }
  std::optional<ChosenAccess> access = choose_load(m, at, true);
  if (!access || access->buffer.role != Role::Tmp || access->place.spot.loops.empty()) return access;
  const bool is_being_filled =
      stores_to(access->place.spot.loops.back().as<Loop>()->body, access->buffer.name);
  return is_being_filled ? std::nullopt : access;
}

void move_access(Mutant& m, const ChosenAccess& access) {
  if (access.place.expr)
    return m.replace(access.place, load(access.buffer.name, access.buffer.type, access.indices));
  Store moved = *access.place.spot.store();
  moved.indices = access.indices;
  m.replace(access.place.spot.stmt, {statement(std::move(moved))});
}

// Gives an argument that many more cells along a dimension, at its start if the number is negative.
void pad(Mutant& m, Name name, size_t dim, int64_t cells) {
  Buffer buffer = m.buffer(name);
  buffer.dims[dim] = buffer.dims[dim] + std::abs(cells);
  m.redeclare(buffer);
  if (cells >= 0) return;
  const auto shifted = [&](Exprs indices) {
    indices[dim] = indices[dim] - cells;
    return indices;
  };
  m.map_accesses(
      name, [&](const Load& read, Type type) { return load(name, type, shifted(read.indices)); },
      [&](Store& store) { store.indices = shifted(store.indices); });
}

// Moves the access by a few cells in some dimensions of an argument, which grows to hold it.
void move_by_distance(Mutant& m, Dice at, ChosenAccess access, size_t surely_moved) {
  std::vector<int64_t> distances(access.indices.size());
  for (size_t d = 0; d < distances.size(); ++d) {
    if (d != surely_moved && at[d]["stays"].percent(60)) continue;
    const bool far = d + 1 == distances.size() && at[d]["far"].percent(20);
    distances[d] =
        at[d]["sign"].pick({-1, 1}) * (far ? at[d].pick({3, 4, 7, 8, 15}) : at[d].pick({1, 1, 1, 2}));
    access.indices[d] = access.indices[d] + distances[d];
  }
  move_access(m, access);
  for (size_t d = 0; d < distances.size(); ++d) pad(m, access.buffer.name, d, distances[d]);
}

// An extent that holds both.
Expr covering(Mutant& m, const Expr& a, const Expr& b) {
  if (const std::optional<int64_t> excess = (a - b).as_int()) return *excess >= 0 ? a : b;
  return m.may(Feature::Clamps) ? maximum(a, b) : a + b;
}

}  // namespace

bool offset_access(Mutant& m, Dice at) {
  const std::optional<ChosenAccess> access = choose_movable(m, at);
  if (!access || access->buffer.role == Role::Tmp || m.steers(access->buffer.name) ||
      !m.may(Feature::Stencils))
    return false;
  move_by_distance(m, at["distance"], *access, at["dim"].below(access->indices.size()));
  return true;
}

// The new subscript is in range wherever the old one was.
bool bend_access(Mutant& m, Dice at) {
  std::optional<ChosenAccess> access = choose_movable(m, at);
  if (!access) return false;
  const size_t dim = at["dim"].below(access->indices.size());
  const Expr& extent = access->buffer.dims[dim];
  const Expr& old = access->indices[dim];
  const auto forms = std::to_array<std::pair<Feature, Expr>>({
      {Feature::Strides, extent - old - 1},
      {Feature::Clamps, minimum(old + 1, extent - 1)},
      {Feature::Clamps, maximum(old - 1, integer(0))},
      {Feature::DivMod, (old + 1) % extent},
      {Feature::DivMod, old / 2},
      {Feature::DivMod, old % 3},
  });
  const auto& [feature, form] = at["form"].pick(forms);
  const bool fixes = at["fixed"].percent(25);
  if (!fixes && !m.may(feature)) return false;
  access->indices[dim] = fixes ? (at["last"].percent(30) ? extent - 1 : integer(0)) : form;
  move_access(m, *access);
  return true;
}

bool transpose_access(Mutant& m, Dice at) {
  std::optional<ChosenAccess> access = choose_movable(m, at);
  if (!access || access->indices.size() < 2) return false;
  const size_t dim = at["dim"].below(access->indices.size() - 1);
  Exprs& dims = access->buffer.dims;
  if (dims[dim] != dims[dim + 1]) {
    if (access->buffer.role == Role::Tmp) return false;
    dims[dim] = dims[dim + 1] = covering(m, dims[dim], dims[dim + 1]);
    m.redeclare(access->buffer);
  }
  std::swap(access->indices[dim], access->indices[dim + 1]);
  move_access(m, *access);
  return true;
}

// The store also reads its own cell, or one near it.
bool read_written_cell(Mutant& m, Dice at) {
  const std::optional<Spot> spot = m.choose_store(at);
  if (!spot || m.data.argument(spot->store()->buffer) == nullptr || !m.may(Feature::InPlace)) return false;
  Store changed = *spot->store();
  const Expr old = load(changed.buffer, changed.value.type(), changed.indices);
  changed.value = stirred(old, changed.value);
  const Stmt stmt = statement(changed);
  m.replace(spot->stmt, {stmt});
  if (changed.indices.empty() || at["own cell"].percent(15) || !m.may(Feature::Stencils)) return true;
  move_by_distance(m, at["distance"], {{{stmt}, old}, m.buffer(changed.buffer), changed.indices},
                   at["dim"].below(changed.indices.size()));
  return true;
}

// A load reads an argument that the kernel writes.
bool retarget_load(Mutant& m, Dice at) {
  const std::optional<ChosenAccess> access = choose_load(m, at, false);
  if (!access) return false;
  Buffer target =
      at["target"].pick(m.data.arguments.empty() ? std::vector{access->buffer} : m.data.arguments);
  if (target.role == Role::In || target.name == access->buffer.name ||
      target.dims.size() > access->indices.size() || !m.may(Feature::InPlace))
    return false;
  const size_t dropped = access->indices.size() - target.dims.size();
  for (size_t d = 0; d < target.dims.size(); ++d)
    target.dims[d] = covering(m, target.dims[d], access->buffer.dims[dropped + d]);
  const Expr read = load(target.name, target.type,
                         {access->indices.begin() + static_cast<ptrdiff_t>(dropped), access->indices.end()});
  m.replace(access->place, converted(at, access->place.expr.type(), read));
  m.redeclare(target);
  return true;
}

// A new store to a cell that a statement reads, or to one near it.
bool overwrite_source(Mutant& m, Dice at) {
  std::optional<ChosenAccess> access = choose_load(m, at, false);
  if (!access || m.steers(access->buffer.name) || !access->place.is_always_evaluated() ||
      !m.may(Feature::InPlace))
    return false;
  if (access->buffer.role == Role::In) {
    access->buffer.role = Role::InOut;
    m.redeclare(access->buffer);
  }
  const Expr& old = access->place.expr;
  const Stmt added = m.new_store(access->buffer.name, access->indices,
                                 stirred(old, draw_literal(at["literal"], m, old.type())));
  const Stmt& reader = access->place.spot.stmt;
  m.replace(reader, at["before"].percent(35) ? Block{added, reader} : Block{reader, added});
  if (access->indices.empty() || access->buffer.role == Role::Tmp || at["same cell"].percent(50) ||
      !m.may(Feature::Stencils))
    return true;
  move_by_distance(m, at["distance"], {{{added}}, access->buffer, access->indices},
                   at["dim"].below(access->indices.size()));
  return true;
}

// A new argument records each value that a cell takes, which turns a reduction into a scan.
bool watch_cell(Mutant& m, Dice at) {
  const std::optional<Spot> spot = m.choose_store(at);
  if (!spot || !m.may(Feature::Reductions)) return false;
  const Store& watched = *spot->store();
  Buffer record = m.buffer(watched.buffer);
  const Expr cell = load(record.name, record.type, watched.indices);
  record.name = m.fresh(Name("seen"));
  record.role = Role::InOut;
  m.data.arguments.push_back(record);
  m.replace(spot->stmt, {spot->stmt, m.new_store(record.name, watched.indices, cell, Op::Add)});
  return true;
}

}  // namespace nestsmith::generator
