// A random kernel's outline: its features, sizes, names and arrays.

#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/generator/generator.h>
#include <nestsmith/ir/traverse.h>

#include <ranges>

namespace nestsmith::generator {
namespace {

constexpr std::array all_types = {Type::I8,  Type::U8,  Type::I16, Type::U16, Type::I32, Type::I32,
                                  Type::I64, Type::I64, Type::F32, Type::F32, Type::F32, Type::F64};
constexpr size_t enough_arguments = 6;
constexpr int64_t max_argument_cells = 1200;

// Stores are not drawn in print order, so they get their labels afterwards.
Block with_labels(const Block& block, int& next) {
  Block result;
  result.reserve(block.size());
  for (const Stmt& stmt : block) {
    if (const auto* store = stmt.as<Store>()) {
      Store labelled = *store;
      labelled.label = Name("s" + std::to_string(next++));
      result.push_back(statement(std::move(labelled)));
    } else {
      result.push_back(map_parts(stmt, {}, [&](const Block& inner) { return with_labels(inner, next); }));
    }
  }
  return result;
}

}  // namespace

Generator::Generator(uint64_t seed, Features allowed)
    : random_(seed),
      features_(random_.next()),
      wildness_(random_.pick(std::array<uint64_t, 5>{5, 15, 25, 40, 60})),
      main_type_(random_.pick(all_types)) {
  // Most steps on storage and on reductions need these, so they are on more often than not.
  for (const Feature common : {Feature::Temporaries, Feature::Reductions, Feature::Stencils}) {
    if (random_.percent(40)) features_.set(static_cast<size_t>(common));
  }
  // These make subscripts and bounds hard to reason about, and so rule out the most steps.
  for (const Feature rare : {Feature::Gathers, Feature::DataBounds, Feature::DivMod}) {
    if (random_.percent(35)) features_.reset(static_cast<size_t>(rare));
  }
  for (const FeatureInfo& entry : all_features()) {
    if (!allowed.has(entry.feature)) features_.reset(static_cast<size_t>(entry.feature));
  }
  data_.relaxed = random_.percent(is_float(main_type_) ? 40 : 5);
  if (random_.percent(15)) data_.without = random_.next();
}

Kernel Generator::kernel() && {
  data_.name = Name("generated");
  draw_sizes();
  const Block body = block(static_cast<int>(axes_.size()), random_.pick(std::array{1, 1, 2, 2, 3}));
  int labels = 0;
  data_.body = with_labels(body, labels);
  for (const Role role : {Role::In, Role::Out, Role::InOut}) {
    for (const Array* argument : arguments_) {
      if (argument->role == role) data_.arguments.push_back(declaration(*argument));
    }
  }
  return Kernel(std::move(data_));
}

void Generator::draw_sizes() {
  const int64_t depth = random_.pick(std::array{1, 1, 2, 2, 2, 2, 3, 3, 3, 4});
  const uint64_t symbolic = random_.pick(std::array<uint64_t, 3>{0, 60, 100});
  // The last axis often takes all the room that is left, so that it fills whole vectors and leaves a tail.
  int64_t room = 150;
  for (int64_t axis = 0; axis < depth; ++axis) {
    const bool is_long = axis + 1 == depth && random_.percent(60);
    const int64_t most =
        is_long ? std::min<int64_t>(room, 70) : std::min(room, 16 / std::max<int64_t>(depth, 2));
    const int64_t extent = random_.between((most + 2) / 3, most);
    room /= extent;
    if (!axes_.empty() && at_default_sizes(axes_.back()) <= most && random_.percent(20)) {
      room = std::max<int64_t>(1, room * extent / at_default_sizes(axes_.back()));
      axes_.push_back(axes_.back());
    } else if (data_.sizes.size() < max_sizes && random_.percent(symbolic)) {
      axes_.push_back(draw_size(extent));
    } else {
      axes_.push_back({extent});
    }
  }
}

Bound Generator::draw_size(int64_t value) {
  const size_t position = data_.sizes.size();
  const Name name(std::string_view("NMK").substr(position, 1));
  const Expr size = variable(name);
  Bound bound{1};
  bound.slopes[position] = 1;
  switch (random_.below(12)) {
    case 0:
    case 1:
      bound.least = std::min(value, random_.between(2, 4));
      data_.assumptions.push_back(operation(Op::Ge, {size, integer(bound.least)}));
      break;
    case 2: data_.assumptions.push_back(le(size, integer(value + random_.between(0, 40)))); break;
    case 3: {
      const int64_t divisor = random_.pick(std::array{2, 3, 4, 8});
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

Type Generator::draw_type() {
  return sometimes(Feature::MixedTypes, 40) ? random_.pick(all_types) : main_type_;
}

size_t Generator::draw_rank() {
  const size_t full = std::min<size_t>(place_.loops.size(), 3);
  return random_.percent(70) ? full : random_.below(full + 1);
}

Array& Generator::new_array(Role role, Type type, size_t rank) {
  constexpr std::array<std::string_view, 4> letters = {"ABCD", "XYZ", "PQR", "TUVW"};
  const std::string_view own = letters[static_cast<size_t>(role)];
  const auto earlier = static_cast<size_t>(std::ranges::count(arrays_, role, &Array::role));
  Array& array =
      arrays_.emplace_back(Array{fresh(own[earlier % own.size()]), type, role, std::vector(rank, Bound{1}),
                                 max_argument_cells, role != Role::Out});
  if (role != Role::Tmp) arguments_.push_back(&array);
  return array;
}

Array& Generator::array_to_read() {
  for (Array* array : std::views::reverse(place_.produced)) {
    if (std::exchange(array->awaits_reader, false)) return *array;
  }
  if (!place_.produced.empty() && random_.percent(40)) return *random_.pick(place_.produced);
  if (!arguments_.empty() && (arguments_.size() >= enough_arguments || random_.percent(65))) {
    for (int attempt = 0; attempt < 3; ++attempt) {
      Array& array = *random_.pick(arguments_);
      if (array.readable) return array;
    }
  }
  const Type type = draw_type();
  return new_array(Role::In, type, draw_rank());
}

Array& Generator::array_to_write() {
  if (!place_.produced.empty() && random_.percent(wildness_ / 3)) return *random_.pick(place_.produced);
  if (!arguments_.empty() && random_.percent(50)) {
    Array& array = *random_.pick(arguments_);
    if (array.role != Role::In) return array;
  }
  const Role role = random_.percent(uses(Feature::InPlace) || uses(Feature::Reductions) ? 65 : 25)
                        ? Role::InOut
                        : Role::Out;
  const Type type = draw_type();
  return new_array(role, type, draw_rank());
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
