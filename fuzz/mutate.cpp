#include <nestsmith/fuzz/mutate.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {

Kernel mutate_kernel(const Kernel& kernel, uint64_t seed, Features /*features*/) {
  Random random(seed);
  const BlockMap mutated = [&](const Block& block) {
    Block result;
    for (const Stmt& stmt : block) {
      if (const auto* store = stmt.as<Store>(); store != nullptr && random.percent(50)) {
        Store changed = *store;
        changed.value = store->value * random.between(2, 5);
        result.push_back(statement(std::move(changed)));
      } else {
        result.push_back(map_parts(stmt, {}, mutated));
      }
    }
    return result;
  };
  return kernel.with_body(mutated(kernel->body));
}

}  // namespace nestsmith
