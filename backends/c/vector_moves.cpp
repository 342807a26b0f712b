// The loads and stores of VectorOps.

#include <fmt/format.h>
#include <nestsmith/backends/c/vector_ops.h>

#include <bit>
#include <ranges>

namespace nestsmith::c {
namespace {

// Past this, it is quicker to load each lane's cell than to shuffle whole vectors.
constexpr int64_t widest_shuffled_stride = 4;

std::string cells_parameters(Type cell, std::string_view qualifier = "const ") {
  return fmt::format("{}{} *p, int64_t at", qualifier, type_text(cell));
}

// The first lane's cell may lie outside the array, where C has no pointers.
constexpr std::string_view masked_address = "(void *)((uintptr_t)p + (uintptr_t)at * sizeof *p)";

// The masked moves of floats serve for integers too.
Type float_of_size(Type lane) { return bytes_of(lane) == 4 ? Type::F32 : Type::F64; }

}  // namespace

bool VectorOps::has_masked_moves(const LaneCells& cells, Type lane) const {
  return cells.has_stride(1) && cells.type == lane && !is_narrow(lane) && has_intrinsics(lane);
}

// AVX2 picks small unsigned cells out of two halves of a register, and widens them, in one instruction.
std::optional<Text> VectorOps::load_spread(const LaneCells& cells, Type lane) {
  const int64_t size = bytes_of(cells.type);
  const int64_t step = cells.stride.range.lo * size;
  if (lanes_ != 8 || lane != Type::I32 || (cells.type != Type::U8 && cells.type != Type::U16) || step < 3 ||
      step > 4)
    return std::nullopt;
  const int64_t upper_start = 7 * step + size - 16;
  std::vector<int64_t> picks;
  for (int64_t each = 0; each < lanes_; ++each) {
    for (int64_t byte = 0; byte < 4; ++byte)
      picks.push_back(byte < size ? each * step + byte - (each < 4 ? 0 : upper_start) : -1);
  }
  const std::string body = fmt::format(
      "const char *low = (const char *)(p + at);\n"
      "  const __m256i halves = _mm256_loadu2_m128i((const void *)(low + {}), (const void *)low);\n"
      "  return ($vector)_mm256_shuffle_epi8(halves, _mm256_setr_epi8({}));",
      upper_start, fmt::join(picks, ", "));
  return call({fmt::format("load_every{}_{}", cells.stride.range.lo, name_of(cells.type)), lane,
               cells_parameters(cells.type), body},
              {{cells.array}, cells.first});
}

// Whole vectors that cover the lanes' cells and no more, so the last overlaps the one before it.
Text VectorOps::load_shuffled(const LaneCells& cells, Type lane) {
  if (auto spread = load_spread(cells, lane)) return *std::move(spread);
  const int64_t stride = cells.stride.range.lo;
  const int64_t span = (lanes_ - 1) * std::abs(stride) + 1;
  const int64_t lowest = std::min<int64_t>(0, (lanes_ - 1) * stride);
  const int64_t width = std::clamp<int64_t>(std::bit_floor<uint64_t>(span), lanes_,
                                            std::max(lanes_, 16 / bytes_of(cells.type)));
  const std::string piece_type = cells_type(cells.type, static_cast<int>(width));
  std::string body;
  for (int64_t done = 0; done < span; done += width) {
    const int64_t start = lowest + std::min(done, span - width);
    std::vector<int64_t> picks(width, -1);
    for (int64_t each = 0; each < lanes_; ++each) {
      const int64_t position = each * stride - start;
      if (position >= 0 && position < width) picks[each] = width + position;
      if (position < 0) picks[each] = each;
    }
    const std::string piece = fmt::format("*(const {} *)(p + at + {})", piece_type, start);
    if (done == 0) body = fmt::format("{} a = {{0}};\n  ", piece_type);
    body += fmt::format("a = __builtin_shufflevector(a, {}, {});\n  ", piece, fmt::join(picks, ", "));
  }
  std::string used;
  for (int each = 0; each < lanes_; ++each) used += fmt::format(", {}", each);
  body += fmt::format("return __builtin_convertvector(__builtin_shufflevector(a, a{}), $vector);", used);
  return call(
      {fmt::format("load_{}{}_{}", stride < 0 ? "back" : "every", std::abs(stride), name_of(cells.type)),
       lane, cells_parameters(cells.type), body},
      {{cells.array}, cells.first});
}

// One row of a transposed block. The loads of its other rows do the same work at first, which compilers
// share.
Text VectorOps::load_column(const LaneCells& cells) {
  const int run = 16 / bytes_of(cells.type);
  const int column = *cells.column;
  const std::string piece = cells_type(cells.type, run);
  const auto shuffle = [&](std::string_view a, std::string_view b, int count, const auto& pick) {
    return fmt::format("__builtin_shufflevector({}, {}, {})", a, b,
                       fmt::join(std::views::iota(0, count) | std::views::transform(pick), ", "));
  };
  // In each 16 bytes of vector `v` is the run of the lane that has that position there.
  std::string body = fmt::format("p += at - {};\n  ", column);
  for (int v = 0; v < run; ++v) {
    std::vector<std::string> parts;
    for (int each = v; each < lanes_; each += run)
      parts.push_back(fmt::format("*(const {} *)(p + {} * stride)", piece, each));
    for (int width = 2 * run; parts.size() > 1; width *= 2) {
      for (size_t i = 0; i < parts.size() / 2; ++i)
        parts[i] = shuffle(parts[2 * i], parts[2 * i + 1], width, [](int position) { return position; });
      parts.resize(parts.size() / 2);
    }
    body += fmt::format("const $signed v{} = {};\n  ", v, parts[0]);
  }
  // Half of each 16 bytes comes from `a` and half from `b`: the cells that start at `from`, `step` apart.
  const auto interleave = [&](std::string_view a, std::string_view b, int from, int step) {
    return shuffle(a, b, lanes_, [&](int i) {
      return i / run * run + from + i % (run / 2) * step + (i % run < run / 2 ? 0 : lanes_);
    });
  };
  if (run == 4) {
    body += fmt::format("const $signed low = {};\n  const $signed high = {};\n  ",
                        interleave("v0", "v1", column & 2, 1), interleave("v2", "v3", column & 2, 1));
  }
  body += fmt::format("return ($vector){};", run == 4 ? interleave("low", "high", column & 1, 2)
                                                      : interleave("v0", "v1", column, 0));
  return call({fmt::format("load_column{}", column), cells.type,
               cells_parameters(cells.type) + ", int64_t stride", body},
              {{cells.array}, cells.first, cells.stride});
}

Text VectorOps::load_twice(const LaneCells& cells, Type lane) {
  too_wide_ |= bytes_of_vector(cells.type) > prelude_->register_bytes();
  std::string picks;
  for (int each = 0; each < lanes_; ++each) picks += fmt::format(", {}", each / 2);
  const std::string body = fmt::format(
      "const {0} a = *(const {0} *)(p + at);\n"
      "  return __builtin_convertvector(__builtin_shufflevector(a, a{1}), $vector);",
      cells_type(cells.type, lanes_ / 2), picks);
  return call({fmt::format("load_twice_{}", name_of(cells.type)), lane, cells_parameters(cells.type), body},
              {{cells.array}, cells.first});
}

Text VectorOps::load_all(const LaneCells& cells, Type lane) {
  const std::string_view cell = name_of(cells.type);
  const std::string parameters = cells_parameters(cells.type);
  if (cells.offsets) {
    return call({fmt::format("gather_by_{}_{}", name_of(cells.offsets->type), cell), lane,
                 fmt::format("{}, {} offsets", parameters, type_name(cells.offsets->type)),
                 fmt::format("p += at;\n  return {};", listed("($scalar)p[offsets[{0}]]"))},
                {{cells.array}, cells.first, *cells.offsets});
  }
  if (cells.has_stride(1)) {
    return call({cells.type == lane ? "load" : fmt::format("load_{}", cell), lane, parameters,
                 fmt::format("return __builtin_convertvector(*(const {} *)(p + at), $vector);",
                             cells_type(cells.type, lanes_))},
                {{cells.array}, cells.first});
  }
  const Interval stride = cells.stride.range;
  if (stride.is_point() && stride.lo != 0 && stride.within({-widest_shuffled_stride, widest_shuffled_stride}))
    return load_shuffled(cells, lane);
  if (cells.column && cells.type == lane && has_intrinsics(lane)) return load_column(cells);
  return call({fmt::format("load_strided_{}", cell), lane, parameters + ", int64_t stride",
               fmt::format("p += at;\n  return {};", listed("($scalar)p[{0} * stride]"))},
              {{cells.array}, cells.first, cells.stride});
}

Text VectorOps::load(const LaneCells& cells, Type lane, const std::optional<Text>& mask) {
  too_wide_ |= bytes_of_vector(cells.type) > prelude_->register_bytes();
  if (!mask) return load_all(cells, lane);
  if (cells.offsets) {
    // The other lanes read the first cell.
    LaneCells harmless = cells;
    harmless.offsets = apply(Op::BitAnd, {*cells.offsets, convert(*mask, cells.offsets->type)});
    return load_all(harmless, lane);
  }
  const Text live = convert(*mask, mask_lane(lane));
  const std::string parameters = cells_parameters(cells.type) + ", $mask live";
  if (has_masked_moves(cells, lane)) {
    const std::string move = bytes_of_vector(lane) == 64
                                 ? fmt::format("$mm_maskz_loadu_$suffix($mm_movepi{}_mask(($bits)live), {})",
                                               8 * bytes_of(lane), masked_address)
                                 : fmt::format("$mm_maskload_$suffix({}, ($bits)live)", masked_address);
    return call({"load_if", lane, parameters,
                 fmt::format("return ($vector){};", expanded(move, float_of_size(lane)))},
                {{cells.array}, cells.first, live});
  }
  if (cells.first_is_live) {
    return call(
        {fmt::format("load_first_{}", name_of(cells.type)), lane, parameters + ", int64_t stride",
         fmt::format("p += at;\n  return {};", listed("($scalar)p[(int64_t)(live[{0}] & {0}) * stride]"))},
        {{cells.array}, cells.first, live, cells.stride});
  }
  Text some = call({fmt::format("load_some_{}", name_of(cells.type)), lane, parameters + ", int64_t stride",
                    "$vector a = {0};\n  for (int i = 0; i < $lanes; i++) {\n"
                    "    if (live[i] != 0) a[i] = ($scalar)p[at + i * stride];\n  }\n  return a;"},
                   {{cells.array}, cells.first, live, cells.stride});
  some.code =
      fmt::format("({} ? {} : {})", any(apply(Op::Not, {*mask})), some.code, load_all(cells, lane).code);
  return some;
}

std::string VectorOps::store(const LaneCells& cells, const Text& value, const std::optional<Text>& mask) {
  const Type lane = value.type;
  const std::string cell = cells.type == lane ? "" : fmt::format("_{}", name_of(cells.type));
  const std::string parameters = cells_parameters(cells.type, "") + ", $vector a";
  const std::string whole =
      fmt::format("*({0} *)(p + at) = __builtin_convertvector(a, {0});", cells_type(cells.type, lanes_));
  if (!mask)
    return call({"store" + cell, lane, parameters, whole, "void"}, {{cells.array}, cells.first, value}).code +
           ';';

  std::string some = fmt::format(
      "for (int i = 0; i < $lanes; i++) {{\n      if (live[i] != 0) p[at + i] = ({})a[i];\n    }}",
      type_text(cells.type));
  if (has_masked_moves(cells, lane)) {
    some = expanded(
        bytes_of_vector(lane) == 64
            ? fmt::format("$mm_mask_storeu_$suffix({}, $mm_movepi{}_mask(($bits)live), ($register)a);",
                          masked_address, 8 * bytes_of(lane))
            : fmt::format("$mm_maskstore_$suffix({}, ($bits)live, ($register)a);", masked_address),
        float_of_size(lane));
  }
  const std::string body = fmt::format("if ({}) {{\n    {}\n  }} else {{\n    {}\n  }}",
                                       any({.code = "~live", .type = mask_lane(lane)}), some, whole);
  return call({"store_if" + cell, lane, parameters + ", $mask live", body, "void"},
              {{cells.array}, cells.first, value, convert(*mask, mask_lane(lane))})
             .code +
         ';';
}

}  // namespace nestsmith::c
