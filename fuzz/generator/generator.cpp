// A random kernel's outline: its sizes, parts, names and arrays.

#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/generator/motifs/motifs.h>
#include <nestsmith/ir/name_pool.h>
#include <nestsmith/ir/traverse.h>

#include <numeric>

namespace nestsmith::generator {
namespace {

// Stores are not drawn in print order, so they get their labels afterwards.
Block with_labels(const Block& block, size_t& next) {
  Block result;
  result.reserve(block.size());
  for (const Stmt& stmt : block) {
    if (const auto* unlabelled = stmt.as<Store>()) {
      Store labelled = *unlabelled;
      labelled.label = positional_label(next++);
      result.push_back(statement(std::move(labelled)));
    } else {
      result.push_back(map_parts(stmt, {}, [&](const Block& inner) { return with_labels(inner, next); }));
    }
  }
  return result;
}

std::vector<int64_t> argument_limits(size_t rank) {
  switch (rank) {
    case 0: return {};
    case 1: return {600};
    case 2: return {32, 160};
    default: return {14, 20, 64};
  }
}

bool has_array(const Local& local) { return local.array != nullptr; }

}  // namespace

Generator::Generator(uint64_t seed, Features allowed)
    : Swarm(Dice(seed)["swarm"], allowed),
      dice_(Dice(seed)["kernel"]),
      wildness_(dice_["wildness"].pick<uint64_t>({5, 15, 25, 40, 60})),
      breadth_(dice_["breadth"].pick<uint64_t>({1, 2, 2, 3})),
      main_type_(draw_cell_type(dice_["type"])) {}

Kernel Generator::kernel() {
  data_.name = Name("generated");
  data_.relaxed = dice_["relaxed"].percent(is_float(main_type_) ? 40 : 5) && may(Feature::Relaxed);
  if (dice_["without"].percent(12) && may(Feature::Stages)) data_.without = dice_["stages"].bits();
  draw_axes(dice_["axes"]);

  // A small kernel costs less, and gives each step fewer reasons to refuse.
  const int parts = dice_["parts"].pick({1, 1, 1, 1, 1, 1, 1, 1, 2, 2});
  Block body;
  for (int part = 0; part < parts; ++part) {
    place = {.crowd = parts, .in_second_part = part > 0};
    append(body, draw_part(*this, dice_["part"][part]));
  }
  size_t labels = 0;
  data_.body = with_labels(body, labels);

  for (const Role role : {Role::In, Role::Out, Role::InOut}) {
    for (const auto& [name, array] : slots_) {
      if (array.role == role) data_.arguments.push_back(declaration(array));
    }
    for (const Array& array : produced_) {
      if (array.role == role) data_.arguments.push_back(declaration(array));
    }
  }
  for (auto& [name, defined] : functions_) data_.functions.push_back(std::move(defined));
  return Kernel(std::move(data_));
}

void Generator::draw_axes(Dice at) {
  const int64_t depth = at["depth"].pick({1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4});
  const auto symbolic = at["symbolic"].pick<uint64_t>({0, 60, 100});
  // The last axis often takes all the room that is left, so that it fills whole vectors and leaves a tail.
  int64_t room = 150;
  int64_t previous = 0;
  for (int64_t axis = 0; axis < depth; ++axis) {
    const Dice own = at[axis];
    const bool is_long = axis + 1 == depth && own["long"].percent(60);
    const int64_t most = std::min(room, is_long ? 70 : 16 / std::max<int64_t>(depth, 2));
    if (axis > 0 && previous <= most && own["square"].percent(20)) {
      axes_.push_back(axes_.back());
    } else {
      previous = own["extent"].between((most + 2) / 3, most);
      const bool is_size =
          data_.sizes.size() < max_sizes && own["size"].percent(symbolic) && may(Feature::Sizes);
      axes_.push_back(is_size ? draw_size(own, previous) : Bound{previous});
    }
    room /= previous;
  }
}

Bound Generator::draw_size(Dice at, int64_t value) {
  const size_t position = data_.sizes.size();
  const Name name(std::string_view("NMK").substr(position, 1));
  const Expr size = variable(name);
  Bound bound{1};
  bound.slopes[position] = 1;
  switch (at["assumption"].below(12)) {
    case 0:
    case 1:
      bound.least = std::min(value, at["least"].between(2, 4));
      data_.assumptions.push_back(operation(Op::Ge, {size, integer(bound.least)}));
      break;
    case 2: data_.assumptions.push_back(le(size, integer(value + at["slack"].pick({0, 1, 3, 20})))); break;
    case 3: {
      const int64_t divisor = at["divisor"].pick({2, 3, 4, 8});
      data_.assumptions.push_back(eq(size % divisor, integer(value % divisor)));
      break;
    }
    case 4:
      if (position > 0 && data_.sizes[0].value <= value) {
        data_.assumptions.push_back(le(variable(data_.sizes[0].name), size));
      }
      break;
    default: break;
  }
  lowest_sizes_[position] = bound.least;
  data_.sizes.push_back({name, value});
  return bound;
}

std::vector<Bound> Generator::extents(size_t depth) const {
  std::vector<Bound> chosen(axes_.end() - static_cast<ptrdiff_t>(std::min(depth, axes_.size())), axes_.end());
  while (chosen.size() < depth)
    chosen.insert(chosen.begin(), {dice_["extra axis"][chosen.size()].between(2, 4)});
  return chosen;
}

int64_t Generator::at_default_sizes(const Bound& bound) const {
  int64_t total = bound.least;
  for (size_t i = 0; i < data_.sizes.size(); ++i) {
    total += bound.slopes[i] * (data_.sizes[i].value - lowest_sizes_[i]);
  }
  return total;
}

Index Generator::exactly(const Bound& bound) const {
  if (bound.is_constant()) return fixed_index(bound.least);
  Linear sum{{}, bound.least};
  for (size_t i = 0; i < data_.sizes.size(); ++i) {
    if (bound.slopes[i] == 0) continue;
    sum.terms.push_back({bound.slopes[i], variable(data_.sizes[i].name)});
    sum.constant -= bound.slopes[i] * lowest_sizes_[i];
  }
  return {sum_of(sum), bound, bound};
}

Name Generator::fresh(char letter) {
  const int count = ++names_used_[static_cast<unsigned char>(letter)];
  std::string text(1, letter);
  if (count > 1) text += "_" + std::to_string(count);
  return Name(text);
}

Type Generator::draw_type(Dice at) {
  const Type other = draw_cell_type(at["type"]);
  return other != main_type_ && sometimes(at, Feature::MixedTypes, 50) ? other : main_type_;
}

size_t Generator::draw_rank(Dice at) const {
  const size_t full = std::min(place.loops.size(), max_rank);
  return at["full"].percent(70) ? full : at["rank"].below(full + 1);
}

// The name is a letter for the role and variant, and the rank.
Array& Generator::slot(char letter, Role role, size_t rank, Type type) {
  const auto [entry, is_new] = slots_.try_emplace({letter, static_cast<char>('0' + rank)});
  if (is_new)
    entry->second = {Name(entry->first), type, role, std::vector(rank, Bound{1}), argument_limits(rank)};
  return entry->second;
}

Array& Generator::argument(Role role, size_t rank, uint64_t variant) {
  // Each part has its own outputs, so that it does not hide what the other stored.
  const std::array<std::string_view, 3> letters = {"ABC", place.in_second_part ? "EFGLOS" : "XYZUVD", "PQR"};
  const std::string_view own = letters[static_cast<size_t>(role)];
  const char letter = own[variant % own.size()];
  // Some steps must read a cell before they write it, which only an `inout` allows.
  const bool is_readable = role == Role::Out && dice_["readable outputs"].percent(35);
  return slot(letter, is_readable ? Role::InOut : role, rank, draw_type(dice_["argument"][letter][rank]));
}

Array& Generator::index_argument(Role role, size_t rank) {
  const Type type = dice_["index type"][rank].pick({Type::I32, Type::I32, Type::I64, Type::U8, Type::I16});
  return slot(role == Role::In ? 'I' : 'J', role, rank,
              type != main_type_ && may(Feature::MixedTypes) ? type : main_type_);
}

Array& Generator::new_array(Dice at, Role role, const std::vector<Bound>& extents) {
  std::vector<int64_t> limits;
  for (const Bound& extent : extents) limits.push_back(2 * at_default_sizes(extent) + 8);
  const int64_t room = std::max<int64_t>(1, 4 * max_trips / place.trips);
  while (std::accumulate(limits.begin(), limits.end(), int64_t{1}, std::multiplies()) > room) {
    for (int64_t& limit : limits) limit -= (limit + 6) / 8;
  }
  const Type type = draw_type(at);
  return produced_.emplace_back(Array{fresh(role == Role::Tmp ? 'T' : 'W'), type, role,
                                      std::vector(extents.size(), Bound{1}), std::move(limits)});
}

const Local* Generator::choose_local(Dice at, uint64_t percent, bool (*fits)(const Local&)) const {
  const Local* chosen = nullptr;
  uint64_t lowest = percent * 1000;
  for (const Local& local : place.locals) {
    const uint64_t ticket = at[local.key].below(100000);
    if (ticket >= lowest || !fits(local)) continue;
    lowest = ticket;
    chosen = &local;
  }
  return chosen;
}

bool Generator::may_read(Dice at, const Array& array) {
  return &array != place.target || sometimes(at, Feature::InPlace, 100);
}

Array& Generator::array_to_read(Dice at) {
  const Local* local = choose_local(at["local"], 30, has_array);
  if (local != nullptr && may_read(at, *local->array)) return *local->array;
  const size_t rank = draw_rank(at);
  const uint64_t variant = at["variant"].below(breadth_);
  if (!place.reads_inputs_only && at["written"].percent(30)) {
    Array& written = argument(Role::InOut, rank, variant);
    if (may_read(at, written)) return written;
  }
  return argument(Role::In, rank, variant);
}

Array& Generator::array_to_write(Dice at) {
  if (const Local* local = choose_local(at["local"], wildness_ / 4, has_array)) return *local->array;
  return argument(at["role"].percent(65) ? Role::InOut : Role::Out, draw_rank(at),
                  at["variant"].below(breadth_));
}

Buffer Generator::declaration(const Array& array) const {
  Buffer buffer{array.name, array.type, {}, array.role};
  for (const Bound& dim : array.dims) buffer.dims.push_back(exactly(dim).expr);
  return buffer;
}

}  // namespace nestsmith::generator

nestsmith::Kernel nestsmith::generate_kernel(uint64_t seed, Features features) {
  return generator::Generator(seed, features).kernel();
}

nestsmith::Features nestsmith::features_used(uint64_t seed, Features features) {
  generator::Generator generator(seed, features);
  generator.kernel();
  return generator.used();
}
