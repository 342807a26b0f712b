#pragma once
// From a kernel's statements to C. How loops and storage are written is left to each form of the function.

#include <nestsmith/backends/c/expressions.h>
#include <nestsmith/backends/c/functions.h>

namespace nestsmith::c {

// What goes between a function's parentheses.
std::string parameter_list(const std::vector<std::string>& parameters);

class StatementWriter : protected ExpressionWriter {
 protected:
  StatementWriter(Prelude& prelude, const Kernel& kernel, const std::string& function, bool count_depth);

  void statements(const Block& block);

  void declare(const Let& let);
  // Stores or updates, as `store` says.
  void assign(const Store& store, const Text& target, Text result);
  void open_loop(Name var, const Text& lo, const Text& hi);
  // The test of a subscript that fails.
  std::string outside(const Text& subscript, const Text& extent);

  virtual void statement(const Buffer& tmp) = 0;
  virtual void statement(const Loop& loop) = 0;
  virtual Text cell(Name name, const Exprs& indices, bool writes) = 0;

  static Text scalar(const std::string& variable, Type type, bool is_pointer);
  static Text element(const std::string& array, Type type, const std::vector<Text>& subscripts);
  // The subscripts are in bounds, so this cannot overflow. The first extent is not used.
  static Text row_major(const std::vector<Text>& subscripts, const std::vector<Text>& extents);

  Kernel kernel_;
  std::string function_;
  Functions functions_;
  Stmt stmt_;  // the one that is being written

 private:
  void statement(const Let& let) { declare(let); }
  void statement(const Store& store);
  void statement(const If& branch);
  void arms(const If& branch);
  Text read(const Load& load) final { return cell(load.buffer, load.indices, false); }
};

}  // namespace nestsmith::c
