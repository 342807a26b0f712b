#pragma once
// The families of edits behind SmallerKernels, and the rewrites that they share. An edit need not be valid or
// smaller, and may throw Error.

#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/outline.h>

namespace nestsmith::fuzz {

// They point into the outline that they were listed from.
using KernelEdits = std::vector<std::function<KernelData()>>;

void delete_statements(const Outline& outline, KernelEdits& edits);
void open_control(const Outline& outline, KernelEdits& edits);
void lower_sizes(const Outline& outline, KernelEdits& edits);
void trim_declarations(const Outline& outline, KernelEdits& edits);
void delete_declarations(const Outline& outline, KernelEdits& edits);
void merge_buffers(const Outline& outline, KernelEdits& edits);
void shorten_expressions(const Outline& outline, KernelEdits& edits);

// Without the declarations that nothing uses, and the loops and branches that hold nothing.
KernelData tidied(KernelData kernel);

// Numbers nearer to zero, the boldest first.
std::vector<int64_t> numbers_below(int64_t number);

// Maps each node, children first.
Expr map_nodes(const Expr& expr, const ExprMap& map);
// Maps each statement, inner ones first.
Block map_statements(const Block& block, const std::function<Block(const Stmt&)>& map);
// Both go through each whole expression of a kernel, in one order.
KernelData map_roots(KernelData kernel, const ExprMap& map);
void for_each_root(const KernelData& kernel, const std::function<void(const Expr&)>& visit);
KernelData map_all_nodes(KernelData kernel, const ExprMap& map);

// Maps each argument and `tmp`.
KernelData map_buffers(KernelData kernel, const std::function<Buffer(const Buffer&)>& map);
std::vector<const Buffer*> buffers_of(const Outline& outline);

// The value as that type, in place of any cast that it has.
Expr as_type(Type type, const Expr& value);
Expr literal_of(Type type, int64_t value);

}  // namespace nestsmith::fuzz
