// Arithmetic. Loads and stores are in vector_moves.cpp.

#include <fmt/format.h>
#include <nestsmith/backends/c/vector_ops.h>

#include <ranges>

namespace nestsmith::c {
namespace {

Text with_lane(Text text, Type lane) {
  text.type = lane;
  text.range = {};
  return text;
}

// As in _mm256_min_epi32.
std::string intrinsic_suffix(Type lane) {
  if (is_float(lane)) return lane == Type::F32 ? "ps" : "pd";
  return lane == Type::U8 ? "epu8" : fmt::format("epi{}", 8 * bytes_of(lane));
}

std::string_view helper_word(Op op) {
  static constexpr auto words =
      std::to_array<std::string_view>({"add", "sub", "mul", "div", "mod", "and", "or", "xor", "shl", "shr",
                                       "ushr", "eq", "ne", "lt", "le", "gt", "ge"});
  if (op <= Op::Ge) return words[static_cast<size_t>(op)];
  if (is_builtin_function(op)) return info(op).text;
  return op == Op::Neg ? "neg" : "not";
}

// `pattern` for each of that many operands, with its name in place of {0}.
std::string for_operands(size_t count, std::string_view pattern) {
  std::vector<std::string> list;
  for (const char name : std::string_view("abc").substr(0, count))
    list.push_back(fmt::format(fmt::runtime(pattern), name));
  return fmt::to_string(fmt::join(list, ", "));
}

}  // namespace

Type mask_lane(Type lane) {
  if (!is_float(lane)) return lane;
  return lane == Type::F32 ? Type::I32 : Type::I64;
}

std::string VectorOps::cells_type(Type cell, int count) {
  std::string name = fmt::format("ns_{}x{}", name_of(cell), count);
  prelude_->define_for_vectors(name,
                               fmt::format("NS_VECTOR_TYPE({}, {}, {});\n", name, type_text(cell), count));
  return name;
}

std::string VectorOps::type_name(Type lane) {
  too_wide_ |= bytes_of_vector(lane) > prelude_->register_bytes();
  if (is_float(lane) || lane == Type::U8) return cells_type(lane, lanes_);
  std::string name = fmt::format("ns_u{}x{}", 8 * bytes_of(lane), lanes_);
  prelude_->define_for_vectors(name,
                               fmt::format("NS_VECTOR_TYPE({}, u{}, {});\n", name, type_text(lane), lanes_));
  return name;
}

std::string VectorOps::expanded(std::string text, Type lane) {
  const auto replace = [&](std::string_view word, const auto& meaning) {
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at))
      text.replace(at, word.size(), meaning());
  };
  const int bits = 8 * bytes_of_vector(lane);
  replace("$vector", [&] { return type_name(lane); });
  replace("$signed", [&] { return cells_type(lane, lanes_); });
  replace("$mask", [&] { return type_name(mask_lane(lane)); });
  replace("$scalar", [&] {
    return fmt::format("{}{}", is_float(lane) || lane == Type::U8 ? "" : "u", type_text(lane));
  });
  replace("$lanes", [&] { return fmt::to_string(lanes_); });
  replace("$top", [&] { return fmt::to_string(8 * bytes_of(lane) - 1); });
  replace("$mm", [&] { return bits == 128 ? std::string("_mm") : fmt::format("_mm{}", bits); });
  replace("$suffix", [&] { return intrinsic_suffix(lane); });
  replace("$bits", [&] { return fmt::format("__m{}i", bits); });
  replace("$register", [&] {
    return fmt::format("__m{}{}", bits, lane == Type::F32 ? "" : (lane == Type::F64 ? "d" : "i"));
  });
  return text;
}

Text VectorOps::call(const Helper& helper, const std::vector<Text>& args) {
  const std::string name = fmt::format("ns_{}_{}x{}", helper.name, name_of(helper.lane), lanes_);
  const std::string text =
      fmt::format("NS_INLINE {} {}({}) {{\n  {}\n}}\n", helper.result, name, helper.parameters, helper.body);
  prelude_->define_for_vectors(name, expanded(text, helper.lane));
  return with_lane(call_text(name, helper.lane, args), helper.lane);
}

std::string VectorOps::listed(std::string_view pattern) const {
  const auto item = [&](int lane) { return fmt::format(fmt::runtime(pattern), lane); };
  return fmt::format("($vector){{{}}}",
                     fmt::join(std::views::iota(0, lanes_) | std::views::transform(item), ", "));
}

Text VectorOps::splat(const Text& scalar, Type lane) {
  Text operand = scalar;
  if (scalar.type == Type::Bool) {
    operand.code = fmt::format("-({})({})", expanded("$scalar", lane), scalar.code);
  } else if (!is_float(lane) && !scalar.range.within({0, Interval::of(lane).hi})) {
    operand.code = fmt::format("({})({})", expanded("$scalar", lane), scalar.code);
  }
  return call({"splat", lane, "$scalar a", fmt::format("return {};", listed("a"))}, {operand});
}

Text VectorOps::ramp(int64_t stride, Type lane) {
  const Text counting = call({"ramp", lane, "void", fmt::format("return {};", listed("{0}"))}, {});
  return stride == 1 ? counting : apply(Op::Mul, {counting, splat(index_literal(stride), lane)});
}

Text VectorOps::operation(Op op, const std::vector<Text>& args, std::string body) {
  return call(
      {std::string(helper_word(op)), args[0].type, for_operands(args.size(), "$vector {0}"), std::move(body)},
      args);
}

Text VectorOps::by_intrinsic(Op op, const std::vector<Text>& args, std::string_view name) {
  if (!has_intrinsics(args[0].type)) return lane_by_lane(op, args);
  return operation(
      op, args,
      fmt::format("return ($vector)$mm_{}_$suffix({});", name, for_operands(args.size(), "($register){0}")));
}

Text VectorOps::lane_by_lane(Op op, const std::vector<Text>& args) {
  const Type lane = args[0].type;
  const std::string operands = for_operands(args.size(), fmt::format("({}){{0}}[i]", type_text(lane)));
  return operation(op, args,
                   fmt::format("for (int i = 0; i < $lanes; i++) a[i] = ($scalar){}({});\n  return a;",
                               prelude_->function(op, loaded(lane)), operands));
}

Text VectorOps::by_library(Op op, const std::vector<Text>& args) {
  const Type lane = args[0].type;
  if (!has_intrinsics(lane)) return lane_by_lane(op, args);
  const int bytes = bytes_of_vector(lane);
  const std::string name =
      fmt::format("Sleef_finz_{}{}{}_u10{}", info(op).text, lane == Type::F32 ? 'f' : 'd', lanes_,
                  bytes == 16 ? "avx2128" : (bytes == 32 ? "avx2" : "avx512f"));
  prelude_->define_for_vectors(name, expanded(fmt::format("__attribute__((const)) $vector {}({});\n", name,
                                                          for_operands(args.size(), "$vector")),
                                              lane));
  return with_lane(call_text(name, lane, args), lane);
}

Text VectorOps::on_floats(Op op, const std::vector<Text>& args) {
  prelude_->need(Prelude::Part::StrictFloats);
  if (is_library_function(op)) return by_library(op, args);
  if (op == Op::Abs) return operation(op, args, "return ($vector)(($mask)a << 1 >> 1);");
  if (is_builtin_function(op)) return by_intrinsic(op, args, op == Op::Fma ? "fmadd" : info(op).text);
  return with_lane(infix(op, args[0], args[1]), args[0].type);
}

Text VectorOps::on_integers(Op op, const std::vector<Text>& args) {
  // AVX2 lacks these for 64 bits.
  const bool is_long = args[0].type == Type::I64;
  switch (op) {
    case Op::Not:
    case Op::BitNot: return operation(op, args, "return ~a;");
    case Op::Shl: return operation(op, args, "return a << (b & $top);");
    case Op::UShr: return operation(op, args, "return a >> (b & $top);");
    case Op::Shr: return operation(op, args, "return ($vector)(($signed)a >> ($signed)(b & $top));");
    case Op::Div:
    case Op::Mod: return lane_by_lane(op, args);
    case Op::Abs:
      if (args[0].type == Type::U8) return args[0];
      if (!is_long) return by_intrinsic(op, args, "abs");
      return operation(op, args,
                       "const $vector sign = ($vector)(($signed)a < 0);\n  return (a ^ sign) - sign;");
    case Op::Min:
    case Op::Max:
      if (!is_long) return by_intrinsic(op, args, info(op).text);
      return operation(op, args,
                       fmt::format("return b ^ ((a ^ b) & ($vector)(($signed)a {} ($signed)b));",
                                   op == Op::Min ? '<' : '>'));
    default: return with_lane(infix(op, args[0], args[1]), args[0].type);
  }
}

Text VectorOps::apply(Op op, const std::vector<Text>& args) {
  const Type lane = args[0].type;
  if (is_comparison(op)) {
    const std::string body = fmt::format("return ($mask)(($signed)a {} ($signed)b);", info(op).text);
    return with_lane(call({std::string(helper_word(op)), lane, "$vector a, $vector b", body, "$mask"}, args),
                     mask_lane(lane));
  }
  if (op == Op::Neg) return operation(op, args, "return -a;");
  return is_float(lane) ? on_floats(op, args) : on_integers(op, args);
}

Text VectorOps::saturate(const Text& value, Type lane) {
  std::string body =
      fmt::format("return {};", listed("($scalar)" + prelude_->saturation(value.type, lane) + "(a[{0}])"));
  if (value.type == Type::F32 && lane == Type::I32 && has_intrinsics(lane)) {
    body =
        "const $vector high = ($vector)(a >= 0x1p31f), number = ($vector)(a == a);\n"
        "  return ((($vector)$mm_cvttps_epi32(a) & ~high) | (high >> 1)) & number;";
  }
  return call({fmt::format("{}_to", name_of(value.type)), lane, type_name(value.type) + " a", body}, {value});
}

Text VectorOps::convert(const Text& value, Type lane) {
  if (value.type == lane) return value;
  if (is_float(value.type) && !is_float(lane)) return saturate(value, lane);
  return call(
      {fmt::format("{}_to", name_of(value.type)), lane, type_name(value.type) + " a",
       fmt::format("return __builtin_convertvector(({})a, $vector);", cells_type(value.type, lanes_))},
      {value});
}

Text VectorOps::select(const Text& mask, const Text& yes, const Text& no) {
  return call({"select", yes.type, "$mask mask, $vector a, $vector b",
               "return ($vector)((mask & ($mask)a) | (~mask & ($mask)b));"},
              {convert(mask, mask_lane(yes.type)), yes, no});
}

Text VectorOps::shift_right(const Text& value, int64_t count, bool may_be_negative) {
  const int64_t bits = 8 * bytes_of(value.type);
  if (count >= bits && !may_be_negative) return splat(index_literal(0), value.type);
  const std::vector<Text> args = {value, index_literal(std::min(count, bits - 1))};
  if (!may_be_negative)
    return call({"ushr_by", value.type, "$vector a, $scalar count", "return a >> count;"}, args);
  return call({"shr_by", value.type, "$vector a, $scalar count",
               fmt::format("return ($vector)(($signed)a >> ({})count);", type_text(value.type))},
              args);
}

Text VectorOps::divide(const Text& value, int64_t divisor, bool may_be_negative) {
  const std::vector<Text> args = {value, index_literal(divisor)};
  if (!may_be_negative) return call({"udiv_by", value.type, "$vector a, $scalar b", "return a / b;"}, args);
  return call({"div_by", value.type, "$vector a, $scalar b",
               "const $vector sign = ($vector)(($signed)a >> $top);\n  return ((a ^ sign) / b) ^ sign;"},
              args);
}

Text VectorOps::truncate(const Text& value, Type cell) {
  if (!is_narrow(cell)) return value;
  const bool is_signed = cell == Type::I8 || cell == Type::I16;
  return call({fmt::format("as_{}", name_of(cell)), value.type, "$vector a",
               fmt::format("return ($vector)(({0})(a << {1}) >> {1});", is_signed ? "$signed" : "$vector",
                           8 * (bytes_of(value.type) - bytes_of(cell)))},
              {value});
}

std::string VectorOps::any(const Text& mask) {
  std::string body = "for (int i = 1; i < $lanes; i++) a[0] |= a[i];\n  return a[0] != 0;";
  if (has_intrinsics(mask.type)) body = "return $mm_movemask_epi8(($bits)a) != 0;";
  if (bytes_of_vector(mask.type) == 64) body = "return _mm512_movepi8_mask(($bits)a) != 0;";
  return call({"any", mask.type, "$vector a", body, "bool"}, {mask}).code;
}

std::string VectorOps::first(const Text& mask) {
  return call({"first", mask.type, "$vector a", "int i = 0;\n  while (a[i] == 0) i++;\n  return i;", "int"},
              {mask})
      .code;
}

Text VectorOps::lane_of(const Text& value, const std::string& lane, Type type) {
  Text result = Text::of(fmt::format("{}[{}]", value.code, lane), value.type, 1);
  if (is_float(type)) return result;
  result = c_cast(value.type, result);
  return type == value.type ? result : c_cast(type, result);
}

}  // namespace nestsmith::c
