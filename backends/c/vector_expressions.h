#pragma once
// From the expressions of a `vector` loop to vectors. In C, the loop's variable holds the first lane's value.
// Code only runs while some lane is live, so what is the same in all lanes is written as for any other loop.

#include <nestsmith/backends/c/statements.h>
#include <nestsmith/backends/c/vector_ops.h>
#include <nestsmith/ir/run/fault_text.h>

namespace nestsmith::c {

class VectorExpressionWriter : protected StatementWriter {
 protected:
  using StatementWriter::StatementWriter;

  // The lanes that run side by side.
  struct Group {
    VectorOps ops;
    Type mask_type;  // of a mask's lanes
    Name var;
    const Block* body;
    // What holds in every lane, live or not, unless this is the group that runs past the loop's end.
    Scope unguarded;
    bool is_tail = false;
    bool starts_even = false;
    std::optional<Text> mask;  // empty while all lanes are live
    int guards = 0;            // that differ by lane, around this place
    // How much each variable of the loop grows from lane to lane. Those that have no stride are vectors.
    NameMap<std::optional<int64_t>> strides;
    NameMap<Type> lane_types;  // of the variables and `tmp`s that are vectors
    int64_t inlined_nodes = 0;
    bool is_refused = false;  // it met something that only a plain loop can do
  };

  // 0 if all lanes have one value, and empty if they are not evenly spaced.
  [[nodiscard]] std::optional<int64_t> stride_of(const Expr& expr) const;
  // The narrowest lanes that hold its values.
  [[nodiscard]] Type lane_type(const Expr& expr) const;
  // In narrower lanes than that, an integer loses its high bits.
  Text lanes(const Expr& expr, Type lane);
  Text lanes(const Expr& expr) { return lanes(expr, lane_type(expr)); }
  // With the bodies of functions in place of their calls, where that is safe, so that their ranges show.
  Expr without_calls(const Expr& expr);
  // A name with that value.
  Text kept(const Text& vector, std::string_view role);

  // Checks the subscripts that need it.
  LaneCells cells_of(Name buffer, const Exprs& written, bool writes);
  // Empty if every lane's cell exists.
  [[nodiscard]] std::optional<Text> mask_for(Name buffer, const Exprs& indices) const;
  // Runs what `write` writes in the live lanes where `condition`, whose value is `mask`, is as `holds` says.
  void guarded(const Expr& condition, const Text& mask, bool holds, const std::function<void()>& write);

  // Stops the kernel if `failure` holds. `blamed` gives the lane to blame.
  virtual void check_lanes(const std::string& failure, const Touch& touch, std::vector<Text> subscripts,
                           const std::function<std::string()>& blamed) = 0;

  std::optional<Group> group_;
  std::vector<std::pair<Expr, Text>> hoisted_;  // loads that were done before the loop

 private:
  [[nodiscard]] Type narrowest_for(Interval range, Type type) const;
  Text computed(const Expr& expr, Type lane);
  Text summed(const Linear& sum, Type lane);
  [[nodiscard]] std::optional<int> column_of(const Load& read) const;
  [[nodiscard]] bool is_in_bounds(Name buffer, const Exprs& indices) const;
  [[nodiscard]] bool is_halved(const Load& read) const;
  Text loaded_lanes(const Load& read, Type lane);
  Text called(const Expr& call, Type lane);
  Text applied(const Expr& expr, const Apply& node, Type lane);
  Text compared(const Apply& node);
  Text converted(const Expr& operand, Type to, Type lane);
  Text chosen(const Apply& choice, Type lane);
  std::optional<Text> by_constant(const Expr& expr, const Apply& node, Type lane);
  [[nodiscard]] bool cannot_fail(const Expr& expr) const;
  void check_subscripts(const Touch& touch, const std::vector<Text>& subscripts);
};

}  // namespace nestsmith::c
