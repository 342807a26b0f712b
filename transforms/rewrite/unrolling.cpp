#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>
#include <nestsmith/transforms/rewrite/unrolling.h>

namespace nestsmith {

Block copies_of(const Block& body, Name var, const Expr& first, int64_t count) {
  check_code_size(std::min(count, limits::kernel_nodes + 1) * size_of(body));
  Block copies;
  for (int64_t k = 0; k < count && !body.empty(); ++k) append(copies, substitute(body, var, first + k));
  return copies;
}

Block in_groups(const Nest& nest, int64_t factor,
                const std::function<Block(const Expr&, const Scope&)>& group) {
  const Loop& loop = nest.loops[0];
  const Scope& scope = nest.prelude.scope();
  const Location where = (*nest.top->stmt)->where;
  const Expr groups = simplified(trip_count(loop.lo, loop.hi, scope) / factor, scope);
  Block code = {rebuilt(
      loop, integer(0), groups,
      group(loop.lo + variable(loop.var) * factor, scope.inside(loop.var, integer(0), groups)), where)};
  const Expr done = loop.lo + groups * factor;
  if (!scope.proves_le(loop.hi, done)) code.push_back(rebuilt(loop, done, loop.hi, nest.body, where));
  return code;
}

}  // namespace nestsmith
