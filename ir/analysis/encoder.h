#pragma once
// Turns expressions into linear constraints. Division, modulo, min, max and ?: are encoded exactly, and lets
// and calls are seen through. Anything else becomes an unknown, so that an empty system is always a proof.

#include <nestsmith/ir/analysis/frame.h>
#include <nestsmith/ir/analysis/solver.h>

namespace nestsmith {

// One execution of the code at a place. Instances with different numbers have their own values for every
// variable below the encoder's shared frame.
struct Instance {
  const Frame* frame;
  int number;
};

class Encoder {
 public:
  // With Overflow::Wraps, not even bounds and guards are taken to be free of overflow.
  Encoder(const Frame& shared, Sizes sizes, Overflow facts = Overflow::Absent);

  Affine value(const Expr& expr, Instance at, Overflow overflow = Overflow::Absent);
  Affine value(Name variable, Instance at) { return named(variable, Type::I64, at).affine; }
  Formula condition(const Expr& expr, bool holds, Instance at, Overflow overflow);
  Affine quotient(const Affine& dividend, int64_t divisor);

  // The instance really runs: its loops are in range, and its guards hold.
  void assume_reached(Instance at);
  void require(Formula claim) { facts_.also(std::move(claim)); }

  [[nodiscard]] Solution solve(Effort effort = Effort::Full) const;
  // Does this point describe a real run, whatever the data?
  [[nodiscard]] bool is_real(std::span<const int64_t> point) const;

 private:
  struct Value {
    Affine affine;
    Interval range;
  };
  struct Known {
    Name name;  // or, if that is empty:
    Expr expr;
    int instance;
    Value value;
  };
  struct Product {
    Affine a, b, result;
  };
  struct Quotient {
    Affine dividend, divisor, result;
  };

  Affine new_variable() { return Affine::variable(variables_++); }
  [[nodiscard]] int owner(const Frame* declaration, Instance at) const;
  [[nodiscard]] std::optional<int> owner(const Expr& expr, Instance at) const;

  Value encode(const Expr& expr, Instance at, Overflow overflow);
  Value named(Name name, Type type, Instance at);
  Value declare(const Frame& frame, Instance at);
  Value unknown(Interval range);
  Value nonlinear(const Expr& expr, Instance at, Overflow overflow);
  std::optional<Value> arithmetic(const Expr& expr, const Apply& apply, Instance at, Overflow overflow);
  std::optional<Affine> operate(Op op, Type type, const Value& a, const Value& b);
  std::optional<Affine> divide(Op op, const Value& a, const Value& b);
  Affine extreme(bool largest, const Affine& a, const Affine& b);
  Affine product(const Affine& a, const Affine& b);
  void order_products(const Affine& factor, const Affine& x, const Affine& with_x, const Affine& y,
                      const Affine& with_y);
  Value chosen(const Expr& test, const Value& yes, const Value& no, Instance at, Overflow overflow);
  std::optional<Expr> see_through(const Expr& expr, Instance at);

  const Frame& shared_;
  Sizes sizes_;
  Overflow overflow_in_facts_;
  Formula facts_;
  int variables_ = 0;
  int fuel_ = 200;  // for lets and calls, whose expansion could be exponential
  bool exact_ = true;
  bool shared_reached_ = false;
  std::vector<Known> known_;
  std::vector<Quotient> quotients_;
  std::vector<Product> products_;
};

}  // namespace nestsmith
