#pragma once
// Puts marks on a loop without proving them, as a faulty step might.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {

inline Kernel with_forced_marks(const Kernel& kernel, std::string_view var, Marks marks) {
  const BlockMap mark = [&](const Block& block) {
    Block result;
    for (const Stmt& stmt : block) {
      result.push_back(map_parts(stmt, {}, mark));
      if (stmt.as<Loop>() == nullptr || name_of(stmt).text() != var) continue;
      Loop loop = *result.back().as<Loop>();
      loop.marks = marks;
      result.back() = statement(std::move(loop), stmt->where);
    }
    return result;
  };
  return kernel.with_body(mark(kernel->body));
}

}  // namespace nestsmith
