#include <fmt/format.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/run/fault_text.h>
#include <nestsmith/ir/text/print.h>

namespace nestsmith {
namespace {

std::string subject(const Stmt& stmt) {
  if (stmt.as<If>() != nullptr) return "the condition";
  if (stmt.as<Loop>() != nullptr) return fmt::format("loop {}", name_of(stmt));
  return fmt::format("{}{}", stmt.as<Let>() != nullptr ? "let " : "", name_of(stmt));
}

// "SUBJECT ACTION at (i=1, j=2)REST"
Fault fault_at(Fault::Kind kind, const Moment& at, std::string_view action, std::string_view rest) {
  std::string values;
  for (const auto& [name, value] : at.loops) {
    values += fmt::format("{}{}={}", values.empty() ? " at (" : ", ", name, value);
  }
  if (!values.empty()) values += ')';
  return {kind, fmt::format("{} {}{}{}", subject(at.stmt), action, values, rest), at.stmt->where};
}

std::string deed(const Touch& touch) {
  return fmt::format("{} {}", touch.writes ? "writes" : "reads", cell_text(touch.buffer, touch.indices));
}

std::string cell_at(Name buffer, std::span<const int64_t> cell) {
  return cell.empty() ? buffer.str() : fmt::format("{}[{}]", buffer, fmt::join(cell, ", "));
}

}  // namespace

Fault out_of_bounds_fault(const Moment& at, const Touch& touch, std::span<const int64_t> shape) {
  return fault_at(
      Fault::Kind::OutOfBounds, at, deed(touch),
      fmt::format(": {} is out of bounds, as {} has the extent{} [{}]", cell_at(touch.buffer, touch.cell),
                  touch.buffer, shape.size() > 1 ? "s" : "", fmt::join(shape, ", ")));
}

Fault subscript_fault(const Moment& at, const Touch& touch, size_t dimension, int64_t index, int64_t extent) {
  return fault_at(Fault::Kind::OutOfBounds, at, deed(touch),
                  fmt::format(": the index {} is out of bounds, as dimension {} of {} has the extent {}",
                              index, dimension, touch.buffer, extent));
}

Fault unwritten_fault(const Moment& at, const Touch& touch) {
  return fault_at(
      Fault::Kind::Unwritten, at, deed(touch),
      fmt::format(": {} is unwritten, so it has no value to use", cell_at(touch.buffer, touch.cell)));
}

Fault race_fault(const Moment& at, const Touch& touch, const Loop& carrier, bool with_write) {
  return fault_at(Fault::Kind::Race, at, deed(touch),
                  fmt::format(": a race, as an earlier iteration of the {} loop {} {} {}",
                              carrier.marks.parallel ? "parallel" : "independent", carrier.var,
                              with_write ? "wrote" : "read", cell_at(touch.buffer, touch.cell)));
}

Fault overflow_fault(const Moment& at, const Expr& expr) {
  return fault_at(Fault::Kind::Overflow, at, fmt::format("computes {}", expr), ", which overflows i64");
}

Fault call_depth_fault(const Moment& at, Name function) {
  return fault_at(Fault::Kind::CallDepth, at, fmt::format("calls {}", function),
                  fmt::format(": the recursion passes the call depth limit of {}", limits::call_depth));
}

Fault budget_fault(const Moment& at, int64_t budget) {
  return fault_at(Fault::Kind::Budget, at, "is still running",
                  fmt::format(": the budget of {} iterations and calls is spent", budget));
}

Fault unspecified_output_fault(Name buffer, std::span<const int64_t> shape, int64_t cell) {
  std::vector<int64_t> position(shape.size());
  for (size_t d = shape.size(); d-- > 0; cell /= shape[d]) position[d] = cell % shape[d];
  return {Fault::Kind::Unwritten,
          fmt::format("the output {} is a copy of an unwritten tmp cell", cell_at(buffer, position)),
          {}};
}

}  // namespace nestsmith
