#pragma once
// From expressions to C. What can fail is written as statements before the expression's own text.

#include <nestsmith/backends/c/body.h>
#include <nestsmith/backends/c/text.h>
#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith::c {

class ExpressionWriter {
 public:
  ExpressionWriter(const ExpressionWriter&) = delete;
  ExpressionWriter& operator=(const ExpressionWriter&) = delete;
  virtual ~ExpressionWriter() = default;

 protected:
  explicit ExpressionWriter(Prelude& prelude) : prelude_(prelude), body_(prelude.minds_warnings()) {}

  Text value(const Expr& expr);
  std::vector<Text> values(const Exprs& exprs);
  // A name or a literal with that value.
  Text named(const Text& text, std::string_view role);
  // The tests that sizes fail if the kernel does not allow them, in the order in which to make them. There
  // must be no scope yet, which would take what they check for granted.
  std::vector<std::string> size_failures(const Kernel& kernel);
  // As a product of doubles, which cannot overflow.
  std::string cell_count(const Buffer& buffer);

  // These two depend on the kind of function that is being written.
  virtual Text read(const Load& load) = 0;
  virtual Text call(Name function, Type result, std::vector<Text> args) = 0;

  Prelude& prelude_;
  Body body_;
  std::optional<Scope> scope_;                // empty in a `fn`
  bool folds_sizes_ = false;                  // the scope has their current values, and so will the code
  NameMap<std::optional<Carrier>> carriers_;  // of variables

 private:
  Text translate(const Expr& expr);
  Text sum(const Linear& linear);
  Text lazy(const Apply& choice);
  Text shallow(const Text& text);
};

}  // namespace nestsmith::c
