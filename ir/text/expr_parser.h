#pragma once
// Reads expressions. An expression of literals alone waits for its context to give it a type.

#include <nestsmith/ir/text/symbols.h>

namespace nestsmith {

// Gives `build()`, and places any Error without a place of its own at `where`.
template <class Build>
auto located(Location where, const Build& build) {
  try {
    return build();
  } catch (Error& error) {
    if (error.where.line == 0) error.where = where;
    throw;
  }
}

class ExprParser {
 public:
  ExprParser(Tokens& tokens, const Symbols& symbols) : tokens_(tokens), symbols_(symbols) {}

  // With no context.
  Expr value();
  // `what` names the place that needs this type.
  Expr value_of(Type type, std::string_view what);
  Expr index();
  // What follows `name`, which names `buffer`.
  Exprs subscripts(const Token& name, const Buffer& buffer);

 private:
  struct Operand;

  Operand expression(int lowest_precedence = 0);
  Operand unary();
  Operand primary();
  Operand invocation(const Token& name);
  Expr user_call(const Token& name);

  Tokens& tokens_;
  const Symbols& symbols_;
  int depth_ = 0;
};

}  // namespace nestsmith
