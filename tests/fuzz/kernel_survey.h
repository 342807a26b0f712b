#pragma once
// What a kernel contains, read from its tree alone.

#include <nestsmith/fuzz/features.h>
#include <nestsmith/ir/kernel.h>

namespace nestsmith::fuzz {

class KernelSurvey {
 public:
  struct Statement {
    Stmt stmt;
    std::vector<const Loop*> loops;  // around it, outermost first
    bool guarded = false;
  };

  struct Touch {
    const Statement* at;
    Name buffer;
    Exprs indices;
    bool writes;
  };

  explicit KernelSurvey(Kernel surveyed);
  KernelSurvey(const KernelSurvey&) = delete;
  KernelSurvey& operator=(const KernelSurvey&) = delete;

  [[nodiscard]] bool any_node(const std::function<bool(const Expr&)>& fits) const;
  [[nodiscard]] bool any_subscript(const std::function<bool(const Expr&)>& fits) const;
  [[nodiscard]] bool any_loop(const std::function<bool(const Loop&, const Statement&)>& fits) const;
  [[nodiscard]] bool any_store(const std::function<bool(const Store&, const Statement&)>& fits) const;
  // A write, and another access to its buffer.
  [[nodiscard]] bool any_pair(const std::function<bool(const Touch&, const Touch&)>& fits) const;

  // The terms of an i64 sum that are loop variables.
  [[nodiscard]] std::vector<Term> loop_terms(const Expr& sum) const;
  [[nodiscard]] const Loop* loop_of(const Expr& var) const;
  [[nodiscard]] const Buffer& buffer(Name name) const;
  // Null for a feature that is no construct.
  [[nodiscard]] std::optional<bool> contains(Feature feature) const;

  Kernel kernel;
  std::vector<Statement> statements;
  std::vector<Touch> touches;
  Exprs nodes;  // of the body and of the functions

 private:
  void add(const Block& block, const Statement& around);
  [[nodiscard]] bool applies_to_loops(Op a, Op b) const;
  [[nodiscard]] bool has_offset(const Expr& subscript) const;
};

// -0.0, a subnormal, the largest float, an infinity, NaN, or an integer at an end of its type.
bool is_edge_literal(const Expr& expr);

}  // namespace nestsmith::fuzz
