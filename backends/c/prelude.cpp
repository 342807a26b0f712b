#include <fmt/format.h>
#include <nestsmith/backends/c/prelude.h>
#include <nestsmith/ir/limits.h>

#include <algorithm>
#include <ranges>
#include <vector>

namespace nestsmith::c {
namespace {

std::string part_text(Prelude::Part part) {
  switch (part) {
    case Prelude::Part::StrictFloats:
      return R"(// Floats are IEEE bit for bit, so a multiply and an add stay apart.
#if defined(__FAST_MATH__)
#error "this kernel must not be compiled with -ffast-math"
#elif defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif
)";
    case Prelude::Part::Comparisons:
      return R"(// A transformed kernel may test what is always true, and keep code that never runs.
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wtautological-compare"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif
)";
    case Prelude::Part::OpenMp:
      return R"(#if defined(_OPENMP)
#define NS_OPENMP(directive) _Pragma(#directive)
#else
#define NS_OPENMP(directive)
#endif
)";
    case Prelude::Part::VectorHint:
      return R"c(// Marks a loop whose iterations are independent.
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed"
#define NS_VECTOR _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__GNUC__)
#define NS_VECTOR _Pragma("GCC ivdep")
#else
#define NS_VECTOR
#endif
)c";
    case Prelude::Part::Heap: break;
  }
  return fmt::format(R"(void *malloc(size_t);
void free(void *);

// The memory of a temporary is kept for the next call, up to this size, since fresh pages are slow.
#if !defined(NS_KEPT_BYTES)
#define NS_KEPT_BYTES (1 << 30)
#endif
static size_t *ns_spares[NS_SPARES];

#if defined(__GNUC__)
#define NS_FRESH __attribute__((malloc, noinline, assume_aligned(64)))
#define NS_OPAQUE __attribute__((noinline))
#define NS_EXCHANGE(spare, block) __atomic_exchange_n(spare, block, __ATOMIC_ACQ_REL)
__attribute__((destructor)) static void ns_free_spares(void) {{
  for (int i = 0; i < NS_SPARES; i++) free(NS_EXCHANGE(&ns_spares[i], NULL));
}}
#else
#define NS_FRESH
#define NS_OPAQUE
#define NS_EXCHANGE(spare, block) (block)
#endif

// A block starts with its size, and the cells follow its address. They are counted in a double, which cannot
// overflow.
NS_FRESH static void *ns_allocate(size_t **spare, double cells, size_t cell_bytes) {{
  const double bytes = cells * (double)cell_bytes;
  if (bytes > {}.0 || bytes >= (double)(SIZE_MAX / 2)) return NULL;
  size_t *block = NS_EXCHANGE(spare, NULL);
  if (block == NULL || *block < (size_t)bytes) {{
    free(block);
    block = malloc((size_t)bytes + 128);
    if (block == NULL) return NULL;
    *block = (size_t)bytes;
  }}
  void *start = (char *)block + 128 - (uintptr_t)block % 64;
  ((size_t **)start)[-1] = block;
  return start;
}}

NS_OPAQUE static void ns_release(size_t **spare, void *start) {{
  if (start == NULL) return;
  size_t *block = ((size_t **)start)[-1];
  free(*block <= NS_KEPT_BYTES ? NS_EXCHANGE(spare, block) : block);
}}
)",
                     limits::buffer_bytes);
}

struct Helper {
  std::string_view name;
  std::string_view body;  // {0} is the type, {1} its unsigned twin, and {2} the highest shift count
};

Helper helper_for(Op op) {
  switch (op) {
    case Op::Add: return {"add", "return ({0})(({1})a + ({1})b);"};
    case Op::Sub: return {"sub", "return ({0})(({1})a - ({1})b);"};
    case Op::Mul: return {"mul", "return ({0})(({1})a * ({1})b);"};
    case Op::Neg: return {"neg", "return ({0})(0 - ({1})a);"};
    case Op::Abs: return {"abs", "return a < 0 ? ({0})(0 - ({1})a) : a;"};
    case Op::Shl: return {"shl", "return ({0})(({1})a << (b & {2}));"};
    case Op::Shr: return {"shr", "return a < 0 ? ~(~a >> (b & {2})) : a >> (b & {2});"};
    case Op::UShr: return {"ushr", "return ({0})(({1})a >> (b & {2}));"};
    case Op::Min: return {"min", "return a < b ? a : b;"};
    case Op::Max: return {"max", "return a > b ? a : b;"};
    case Op::Div:
      return {"div",
              "if (b == 0) return 0;\n"
              "  if (b == -1) return ({0})(0 - ({1})a);\n"
              "  return a / b - (a % b != 0 && (a < 0) != (b < 0));"};
    case Op::Mod:
      return {"mod",
              "if (b == 0 || b == -1) return 0;\n"
              "  const {0} rest = a % b;\n"
              "  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;"};
    default: throw std::logic_error("this operator needs no helper in C");
  }
}

std::string library_name(Op op, Type type) {
  const bool single = type == Type::F32;
  if (is_library_function(op))
    return fmt::format("Sleef_finz_{}{}1_u10purecfma", info(op).text, single ? 'f' : 'd');
  return fmt::format("{}{}", op == Op::Abs ? "fabs" : info(op).text, single ? "f" : "");
}

constexpr auto reserved_words = std::to_array<std::string_view>({
    // Keywords, up to C23 and with GNU's.
    "alignas",
    "alignof",
    "asm",
    "auto",
    "bool",
    "break",
    "case",
    "char",
    "const",
    "constexpr",
    "continue",
    "default",
    "do",
    "double",
    "else",
    "enum",
    "extern",
    "false",
    "float",
    "for",
    "goto",
    "if",
    "inline",
    "int",
    "long",
    "nullptr",
    "register",
    "restrict",
    "return",
    "short",
    "signed",
    "sizeof",
    "static",
    "static_assert",
    "struct",
    "switch",
    "thread_local",
    "true",
    "typedef",
    "typeof",
    "typeof_unqual",
    "union",
    "unsigned",
    "void",
    "volatile",
    "while",
    // Macros of compilers and of <stddef.h>.
    "NULL",
    "i386",
    "linux",
    "mips",
    "offsetof",
    "powerpc",
    "sparc",
    "sun",
    "unix",
    "unreachable",
    // The library functions that we call.
    "fabs",
    "fabsf",
    "floor",
    "floorf",
    "fma",
    "fmaf",
    "free",
    "malloc",
    "sqrt",
    "sqrtf",
    "main",
});

}  // namespace

std::string_view type_text(Type type) {
  constexpr std::array<std::string_view, 9> names = {"bool",    "int8_t",  "uint8_t", "int16_t", "uint16_t",
                                                     "int32_t", "int64_t", "float",   "double"};
  return names[static_cast<size_t>(type)];
}

void Prelude::need(Part part) {
  if (kind_ == Kind::SelfReliant && !has(part)) parts_[part] = part_text(part);
}

std::string Prelude::function(Op op, Type type) {
  const std::string_view text = type_text(type);
  const int arity = info(op).arity;
  if (is_float(type) && op != Op::Min && op != Op::Max) {
    std::string name = library_name(op, type);
    links_sleef_ |= is_library_function(op);
    declarations_[name] = fmt::format("{} {}({});\n", text, name, fmt::join(std::vector(arity, text), ", "));
    if (op != Op::Sqrt || kind_ == Kind::Bare) return name;
    std::string helper = fmt::format("ns_sqrt_{}", name_of(type));
    helpers_[helper] = fmt::format(
        "// This way, no call is needed to set errno.\n"
        "static inline {0} {1}({0} a) {{\n  return a >= 0 ? {2}(a) : ({0})(0.0 / 0.0);\n}}\n",
        text, helper, name);
    return helper;
  }
  const Helper helper = helper_for(op);
  std::string name = fmt::format("ns_{}_{}", helper.name, name_of(type));
  if (!helpers_.contains(name)) {
    const std::string body =
        fmt::format(fmt::runtime(helper.body), text, fmt::format("u{}", text), 8 * bytes_of(type) - 1);
    helpers_[name] = fmt::format("static inline {0} {1}({0} a{2}) {{\n  {3}\n}}\n", text, name,
                                 arity == 2 ? fmt::format(", {} b", text) : "", body);
  }
  return name;
}

std::string Prelude::saturation(Type from, Type to) {
  std::string name = fmt::format("ns_{}_from_{}", name_of(to), name_of(from));
  helpers_[name] = fmt::format(R"(static inline {0} {1}({2} a) {{
  if (a <= -0x1p{4}f) return INT{3}_MIN;
  if (a >= 0x1p{4}f) return INT{3}_MAX;
  return a == a ? ({0})a : 0;
}}
)",
                               type_text(to), name, type_text(from), 8 * bytes_of(to), 8 * bytes_of(to) - 1);
  return name;
}

void Prelude::define_for_vectors(const std::string& name, std::string text) {
  if (!std::ranges::contains(vector_definitions_ | std::views::keys, name))
    vector_definitions_.emplace_back(name, std::move(text));
}

std::string Prelude::spare(const std::string& key) {
  need(Part::Heap);
  return fmt::format("&ns_spares[{}]", spares_.try_emplace(key, spares_.size()).first->second);
}

std::string Prelude::vector_text() const {
  std::string text =
      fmt::format(R"c(
// The kernel is written twice: with explicit vectors, and for any other target or compiler as plain loops.
#if {} && \
    (defined(__clang__) || __GNUC__ >= 12) && !defined(NS_PLAIN_LOOPS)
#define NS_VECTORS
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-label"
#pragma GCC diagnostic ignored "-Warray-bounds"

// These guards keep out <stdlib.h>, and the names that it takes.
#pragma push_macro("_MM_MALLOC_H_INCLUDED")
#pragma push_macro("__MM_MALLOC_H")
#define _MM_MALLOC_H_INCLUDED
#define __MM_MALLOC_H
#include <immintrin.h>
#pragma pop_macro("_MM_MALLOC_H_INCLUDED")
#pragma pop_macro("__MM_MALLOC_H")

#define NS_INLINE static inline __attribute__((always_inline))
#define NS_UNROLL _Pragma("GCC unroll 16")
#define NS_VECTOR_TYPE(name, lane, lanes) \
  typedef lane name __attribute__((vector_size(lanes * sizeof(lane)), aligned(sizeof(lane)), may_alias))

)c",
                  register_bytes_ == 64 ? "defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__FMA__)"
                                        : "defined(__AVX2__) && defined(__FMA__)");
  std::string functions;
  for (const std::string& definition : vector_definitions_ | std::views::values) {
    if (definition.starts_with("NS_VECTOR_TYPE")) {
      text += definition;
    } else {
      functions += '\n' + definition;
    }
  }
  return text + functions + "#endif\n";
}

// No header declares functions, so that few names are taken.
std::string Prelude::text() const {
  std::string text = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n";
  if (!spares_.empty()) text += fmt::format("\n#define NS_SPARES {}\n", spares_.size());
  for (const auto& part : parts_) text += '\n' + part.second;
  if (!declarations_.empty())
    text += links_sleef_ ? "\n// Link with -lsleef -lm.\n" : "\n// Link with -lm.\n";
  for (const auto& declaration : declarations_) text += declaration.second;
  if (!vector_definitions_.empty()) {
    text += R"(
// Each form of the kernel uses only some of the helpers.
#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
)";
    // With fmas, it is this allocator that spills.
    const auto is_fma = [](const auto& definition) { return definition.first.starts_with("ns_fma_"); };
    if (std::ranges::none_of(vector_definitions_, is_fma)) {
      text += R"(
// GCC's usual allocator spills from a tile that needs every register.
#if defined(__GNUC__) && !defined(__clang__) && defined(__AVX2__)
#pragma GCC optimize("ira-algorithm=priority", "ira-region=one")
#endif
)";
    }
  }
  for (const auto& helper : helpers_) text += '\n' + helper.second;
  return vector_definitions_.empty() ? text : text + vector_text();
}

bool is_reserved(std::string_view name) {
  const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
  const auto ends = [&](std::string_view suffix) { return name.ends_with(suffix); };
  const auto type_prefixes = {"int",    "uint",       "size_",    "ptrdiff_",
                              "wchar_", "max_align_", "nullptr_", "rsize_"};
  const auto limit_prefixes = {"INT",      "UINT",   "SIZE_", "RSIZE_",
                               "PTRDIFF_", "WCHAR_", "WINT_", "SIG_ATOMIC_"};
  return std::ranges::find(reserved_words, name) != reserved_words.end() ||
         std::ranges::any_of(std::array{"_", "ns_", "NS_", "Sleef_"}, starts) ||
         (ends("_t") && std::ranges::any_of(type_prefixes, starts)) ||
         (std::ranges::any_of(std::array{"_MIN", "_MAX", "_WIDTH", "_C"}, ends) &&
          std::ranges::any_of(limit_prefixes, starts));
}

}  // namespace nestsmith::c
