#pragma once
// Statements: the whole grammar of a kernel's body.

#include <nestsmith/ir/error.h>
#include <nestsmith/ir/expr.h>
#include <nestsmith/ir/limits.h>

namespace nestsmith {

struct StmtNode;

class Stmt {
 public:
  Stmt() = default;
  explicit Stmt(std::shared_ptr<const StmtNode> node) : node_(std::move(node)) {}

  const StmtNode* operator->() const { return node_.get(); }
  explicit operator bool() const { return node_ != nullptr; }
  // The node as that kind, or null.
  template <class Kind>
  [[nodiscard]] const Kind* as() const;

  [[nodiscard]] bool same_node(const Stmt& other) const { return node_ == other.node_; }
  bool operator==(const Stmt& other) const;

 private:
  std::shared_ptr<const StmtNode> node_;
};

// A `let` or a `tmp` is in scope for the rest of its block.
using Block = std::vector<Stmt>;

struct Marks {
  int vector = 0;  // lanes, or 0
  bool parallel = false;
  bool independent = false;

  [[nodiscard]] bool any() const { return *this != Marks{}; }
  bool operator==(const Marks&) const = default;
};

struct Loop {
  Name var;
  Expr lo, hi;  // i64
  Block body;
  Marks marks;     // proved not to change the result, so a back end may use or ignore them
  Marks unproven;  // written by the user but not proved: printed, and otherwise ignored

  [[nodiscard]] Marks written_marks() const {
    return {marks.vector | unproven.vector, marks.parallel || unproven.parallel,
            marks.independent || unproven.independent};
  }
  bool operator==(const Loop&) const = default;
};

enum class Likelihood : uint8_t { Unknown, Likely, Unlikely };

struct If {
  Expr condition;
  Block then_body, else_body;
  Likelihood likelihood = Likelihood::Unknown;
  bool operator==(const If&) const = default;
};

// With an update, the new value is `cell op value`; for Min and Max it is `op(value, cell)`.
struct Store {
  Name label;
  Name buffer;
  Exprs indices;  // i64
  Expr value;
  std::optional<Op> update;
  bool operator==(const Store&) const = default;
};

struct Let {
  Name name;
  Expr value;
  bool operator==(const Let&) const = default;
};

enum class Role : uint8_t { In, Out, InOut, Tmp };

inline constexpr std::array<std::string_view, 4> role_names = {"in", "out", "inout", "tmp"};

// An argument, or as a statement a `tmp`. Dimensions depend on sizes alone; one below zero counts as zero.
struct Buffer {
  Name name;
  Type type = Type::F32;
  Exprs dims;
  Role role = Role::Tmp;
  bool operator==(const Buffer&) const = default;
};

using StmtKind = std::variant<Loop, If, Store, Let, Buffer>;

struct StmtNode {
  StmtKind kind;
  Location where;  // no part of equality or of the hash
  bool has_loop = false;
  bool has_marks = false;
  uint16_t depth = 1;
  uint16_t loop_depth = 0;
  uint32_t size = 1;  // statements and expression nodes
  uint64_t hash = 0;
  uint64_t mentions = 0;  // Name::bit() of each variable and buffer used or declared below
};

template <class Kind>
const Kind* Stmt::as() const {
  return std::get_if<Kind>(&node_->kind);
}

// Throws Error past a limit. Bounds and subscripts of i32 are widened.
Stmt statement(StmtKind kind, Location where = {});

// The name of a loop, `let` or `tmp`, or a store's label; empty for an `if`.
Name name_of(const Stmt& stmt);

inline bool is_declaration(const Stmt& stmt) {
  return stmt.as<Let>() != nullptr || stmt.as<Buffer>() != nullptr;
}

int64_t size_of(const Block& block);

// The operators that a compound store may use.
inline constexpr std::array update_ops = {Op::Add,   Op::Sub,    Op::Mul, Op::Div, Op::BitAnd,
                                          Op::BitOr, Op::BitXor, Op::Min, Op::Max};

// The value that `store` leaves in a cell that held `cell`.
Expr stored_value(const Store& store, const Expr& cell);

}  // namespace nestsmith
