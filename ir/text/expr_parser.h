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
  // Applies the infix operators that follow.
  void extend(Operand& left, int lowest_precedence);
  Operand unary();
  Operand primary();
  Expr named_value(const Token& name);
  Operand builtin_call(const Token& name);
  Expr user_call(const Token& name);
  template <class Item>
  void list_until(std::string_view closer, const Item& item);
  void check_depth(int depth) const;

  Tokens& tokens_;
  const Symbols& symbols_;
  int depth_ = 0;
  int lists_ = 0;  // open calls and subscripts
};

}  // namespace nestsmith
