#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

void widen_all(Exprs& indices) {
  for (Expr& index : indices) index = as_index(std::move(index));
}

uint64_t marks_hash(Marks marks) {
  return static_cast<uint64_t>(marks.vector) * 4 + (marks.parallel ? 2 : 0) + (marks.independent ? 1 : 0);
}

// Widens a statement's indices, and gives the hash of all but its expressions and blocks.
uint64_t prepare(StmtNode& node) {
  const auto named = [&](Name name, uint64_t detail) {
    node.mentions = name.bit();
    return hash_combine(name.hash(), detail);
  };
  return std::visit(
      Overloaded{[&](Loop& loop) {
                   loop.lo = as_index(std::move(loop.lo));
                   loop.hi = as_index(std::move(loop.hi));
                   node.has_loop = true;
                   node.has_marks = loop.marks.any() || loop.unproven.any();
                   return named(loop.var, hash_combine(marks_hash(loop.marks), marks_hash(loop.unproven)));
                 },
                 [](If& branch) { return static_cast<uint64_t>(branch.likelihood); },
                 [&](Store& store) {
                   widen_all(store.indices);
                   const auto update = static_cast<uint64_t>(store.update.value_or(Op::Select));
                   return named(store.buffer, store.label.hash() + update);
                 },
                 [&](Let& let) { return named(let.name, 0); },
                 [&](Buffer& buffer) {
                   widen_all(buffer.dims);
                   return named(buffer.name, static_cast<uint64_t>(buffer.type));
                 }},
      node.kind);
}

}  // namespace

bool Stmt::operator==(const Stmt& other) const {
  if (node_ == other.node_) return true;
  return node_ && other.node_ && node_->hash == other->hash && node_->kind == other->kind;
}

Stmt statement(StmtKind kind, Location where) {
  auto shared = std::make_shared<StmtNode>(StmtNode{std::move(kind), where});
  StmtNode& node = *shared;
  Stmt stmt(std::move(shared));

  node.hash = hash_combine(node.kind.index(), prepare(node));
  int64_t size = 1;
  const auto absorb = [&](const auto& child) {
    node.hash = hash_combine(node.hash, child->hash);
    node.mentions |= child->mentions;
    size += child->size;
  };
  for_each_expr(stmt, absorb);
  for_each_block(stmt, [&](const Block& block) {
    node.hash = hash_combine(node.hash, block.size());
    for (const Stmt& child : block) {
      absorb(child);
      node.depth = std::max<uint16_t>(node.depth, child->depth + 1);
      node.loop_depth = std::max(node.loop_depth, child->loop_depth);
      node.has_loop |= child->has_loop;
      node.has_marks |= child->has_marks;
    }
  });
  check_block_depth(node.depth - 1, where);
  if (stmt.as<Loop>() != nullptr) check_loop_depth(++node.loop_depth, where);
  check_code_size(size, where);
  node.size = static_cast<uint32_t>(size);
  return stmt;
}

Name name_of(const Stmt& stmt) {
  return std::visit(Overloaded{[](const Loop& loop) { return loop.var; }, [](const If&) { return Name(); },
                               [](const Store& store) { return store.label; },
                               [](const auto& declaration) { return declaration.name; }},
                    stmt->kind);
}

int64_t size_of(const Block& block) {
  int64_t size = 0;
  for (const Stmt& stmt : block) size += stmt->size;
  return size;
}

Expr stored_value(const Store& store, const Expr& cell) {
  if (!store.update) return store.value;
  const bool value_first = store.update == Op::Min || store.update == Op::Max;
  return operation(*store.update, value_first ? Exprs{store.value, cell} : Exprs{cell, store.value});
}

}  // namespace nestsmith
