#pragma once
// A kernel while it is edited, and the edits. Nothing is known about the kernel but that it is valid, so they
// keep it from faulting by caution: a subscript stays in range or its array grows, and no edit touches what
// steers a subscript or a bound, or what first gives a `tmp` its values.

#include <nestsmith/fuzz/generator/operands.h>
#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/name_pool.h>

namespace nestsmith::generator {

struct Spot {
  Stmt stmt;
  Stmt next;                // in its block, or null
  std::vector<Stmt> loops;  // around it, outermost first

  [[nodiscard]] const Store* store() const { return stmt.as<Store>(); }
};

// A part of a value: not of a subscript, nor of a test that may keep one in range.
struct Operand {
  Spot spot;
  Expr expr;

  // Whenever its statement runs, and not just in an arm that may keep it in range.
  [[nodiscard]] bool is_always_evaluated() const;
};

class Mutant : public Swarm {
 public:
  Mutant(const Kernel& kernel, Dice dice, Features allowed);

  // Each gives nothing if nothing fits.
  std::optional<Spot> choose(Dice at, const std::function<bool(const Spot&)>& fits) const;
  // Of a store that steers nothing.
  [[nodiscard]] std::optional<Spot> choose_store(Dice at) const;
  std::optional<Operand> choose_operand(Dice at, const std::function<bool(const Expr&)>& fits) const;

  void replace(const Stmt& old, const Block& with);
  void replace(const Operand& old, const Expr& with) { replace(old.spot.stmt, {edited(old, with)}); }
  static Stmt edited(const Operand& old, const Expr& with);
  // Maps each load of the buffer and each store to it.
  void map_accesses(Name buffer, const std::function<Expr(const Load&, Type)>& on_load,
                    const std::function<void(Store&)>& on_store);

  // The declaration of an argument or a `tmp`.
  [[nodiscard]] Buffer buffer(Name name) const;
  void redeclare(const Buffer& buffer);
  // Does its value reach a subscript or a bound?
  [[nodiscard]] bool steers(Name name) const;
  // Could the kernel fault if the statement ran later, less often or never?
  [[nodiscard]] bool is_needed(const Stmt& stmt) const;
  // Turns each `out` that is read into an `inout`, whose cells all have values.
  void open_outputs();

  Name fresh(Name wanted);
  Stmt new_store(Name buffer, Exprs indices, const Expr& value, std::optional<Op> update = {});

  KernelData data;

 private:
  void find_steering_names();
  void add_operands(const Expr& expr, Exprs& found) const;

  std::vector<Name> steering_;
  std::optional<NamePool> names_;
};

// Each says whether it applied. One that did not has changed nothing.
bool offset_access(Mutant& m, Dice at);
bool bend_access(Mutant& m, Dice at);
bool transpose_access(Mutant& m, Dice at);
bool read_written_cell(Mutant& m, Dice at);
bool retarget_load(Mutant& m, Dice at);
bool overwrite_source(Mutant& m, Dice at);
bool watch_cell(Mutant& m, Dice at);

bool shrink_range(Mutant& m, Dice at);
bool repeat_in_loop(Mutant& m, Dice at);
bool join_loops(Mutant& m, Dice at);
bool swap_statements(Mutant& m, Dice at);
bool duplicate_statement(Mutant& m, Dice at);
bool delete_statement(Mutant& m, Dice at);
bool add_guard(Mutant& m, Dice at);
bool expose_temporary(Mutant& m, Dice at);

bool change_operator(Mutant& m, Dice at);
bool change_literal(Mutant& m, Dice at);
bool add_operation(Mutant& m, Dice at);
bool change_update(Mutant& m, Dice at);
bool change_type(Mutant& m, Dice at);
bool split_value(Mutant& m, Dice at);
bool extract_function(Mutant& m, Dice at);

}  // namespace nestsmith::generator
