#include <fmt/format.h>
#include <nestsmith/fuzz/memory.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/ir/run/cell.h>
#include <nestsmith/ir/text/print.h>

#include <algorithm>
#include <cstring>

namespace nestsmith::fuzz {
namespace {

// The widest store that a `vector` loop can make.
constexpr size_t guard_bytes = 64 * sizeof(double);
constexpr size_t line_bytes = 64;

constexpr size_t whole_lines(size_t bytes) { return (bytes + line_bytes - 1) / line_bytes * line_bytes; }

Scalar value_at(Type type, const std::byte* cell) {
  return with_cell_type(type, [&](auto tag) { return load_cell<tag()>(cell, 0); });
}

std::string cell_name(Name buffer, std::span<const int64_t> shape, int64_t cell) {
  Exprs subscripts(shape.size());
  for (size_t d = shape.size(); d-- > 0; cell /= shape[d]) subscripts[d] = integer(cell % shape[d]);
  return cell_text(buffer, subscripts);
}

}  // namespace

std::string WrongCell::text() const {
  return fmt::format("{} is {}, and should be {}", name, to_string(type, got), to_string(type, expected));
}

std::optional<WrongCell> first_wrong_cell(const Buffer& buffer, size_t argument,
                                          std::span<const int64_t> shape, const void* got,
                                          const void* expected, const Excuse& excuse) {
  const Type type = buffer.type;
  const int64_t cells = cells_in(shape);
  for (int64_t cell = 0; cell < cells; ++cell) {
    const auto here = [&](const void* first) {
      return static_cast<const std::byte*>(first) + cell * bytes_of(type);
    };
    const auto distance = first_difference(type, here(got), here(expected), cells - cell);
    if (!distance) break;
    cell += *distance;
    WrongCell wrong{argument, cell, loaded(type), value_at(type, here(got)), value_at(type, here(expected))};
    if (excuse && excuse(wrong)) continue;
    wrong.name = cell_name(buffer.name, shape, cell);
    return wrong;
  }
  return std::nullopt;
}

bool are_both_zero(const WrongCell& cell) {
  return evaluate(Op::Eq, cell.type, cell.got, cell.expected).bits != 0;
}

Memory::Layout Memory::lay_out(const Kernel& kernel, const Arguments& arguments, uint64_t seed) {
  Random random(seed);
  Layout layout;
  size_t end = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Tensor& tensor = arguments[i];
    const size_t misalignment = random.percent(50) ? 0 : random.below(8) * bytes_of(tensor.type());
    const size_t begin = whole_lines(end + guard_bytes) + misalignment;
    end = begin + tensor.bytes();
    layout.push_back({kernel->arguments[i], tensor.shape(), begin, end});
  }
  return layout;
}

Memory::Memory(const Kernel& kernel, const Arguments& arguments, uint64_t seed)
    : layout_(std::make_shared<const Layout>(lay_out(kernel, arguments, seed))),
      block_(Type::I64,
             {static_cast<int64_t>(
                 layout_->empty() ? 0 : whole_lines(layout_->back().end + guard_bytes) / sizeof(int64_t))}) {
  Random random(seed);
  std::ranges::generate(block_.view<uint64_t>(), [&] { return random.next(); });
  const std::vector<void*> places = pointers();
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::copy_n(static_cast<const std::byte*>(arguments[i].data()), arguments[i].bytes(),
                static_cast<std::byte*>(places[i]));
  }
}

std::vector<void*> Memory::pointers() {
  std::vector<void*> result;
  result.reserve(layout_->size());
  for (const Region& region : *layout_)
    result.push_back(static_cast<std::byte*>(block_.data()) + region.begin);
  return result;
}

const std::byte* Memory::at(size_t offset) const {
  return static_cast<const std::byte*>(block_.data()) + offset;
}

std::optional<Difference> Memory::difference_from(const Memory& expected, const Excuse& excuse) const {
  if (bytes() == 0 || std::memcmp(at(0), expected.at(0), bytes()) == 0) return std::nullopt;
  std::optional<Difference> first = guard_difference(expected);
  for (size_t argument = 0; argument < layout_->size(); ++argument) {
    if (first && (first->stray || (*layout_)[argument].buffer.role != Role::In)) continue;
    if (auto found = cell_difference(argument, expected, excuse)) first = std::move(found);
  }
  return first;
}

std::optional<Difference> Memory::guard_difference(const Memory& expected) const {
  size_t begin = 0;
  for (size_t next = 0; next <= layout_->size(); ++next) {
    const bool last = next == layout_->size();
    const size_t end = last ? bytes() : (*layout_)[next].begin;
    const size_t offset = std::mismatch(at(begin), at(end), expected.at(begin)).first - at(0);
    if (offset == end) {
      if (!last) begin = (*layout_)[next].end;
    } else if (last || (next > 0 && offset - begin < end - offset)) {
      return Difference{true, fmt::format("memory was written {} bytes past the end of {}", offset - begin,
                                          (*layout_)[next - 1].buffer.name)};
    } else {
      return Difference{true, fmt::format("memory was written {} bytes before the start of {}", end - offset,
                                          (*layout_)[next].buffer.name)};
    }
  }
  return std::nullopt;
}

std::optional<Difference> Memory::cell_difference(size_t argument, const Memory& expected,
                                                  const Excuse& excuse) const {
  const Region& region = (*layout_)[argument];
  const auto wrong = first_wrong_cell(region.buffer, argument, region.shape, at(region.begin),
                                      expected.at(region.begin), excuse);
  if (!wrong) return std::nullopt;
  const bool is_input = region.buffer.role == Role::In;
  return Difference{is_input, (is_input ? "the input " : "") + wrong->text(), wrong};
}

}  // namespace nestsmith::fuzz
