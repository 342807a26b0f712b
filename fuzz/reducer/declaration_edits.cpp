// Edits to what comes before a kernel's body: sizes, assumptions, hints and functions.

#include <nestsmith/fuzz/reducer/edits.h>

namespace nestsmith::fuzz {
namespace {

void add_change(const Outline& outline, KernelEdits& edits, std::function<void(KernelData&)> alter) {
  edits.emplace_back([&outline, alter = std::move(alter)] {
    KernelData copy = *outline.kernel();
    alter(copy);
    return copy;
  });
}

template <class Item>
void delete_each(const Outline& outline, KernelEdits& edits, std::vector<Item> KernelData::* list) {
  for (size_t i = 0; i < ((*outline.kernel()).*list).size(); ++i)
    add_change(outline, edits, [list, i](KernelData& copy) { (copy.*list).erase((copy.*list).begin() + i); });
}

void replace_size(KernelData& kernel, const Size& size, const Expr& value) {
  std::vector<Function> functions = std::move(kernel.functions);
  std::erase_if(kernel.assumptions, [&](const Expr& assumption) { return mentions(assumption, size.name); });
  kernel = map_roots(kernel, [&](const Expr& root) { return substitute(root, size.name, value); });
  kernel.functions = std::move(functions);
  std::erase(kernel.sizes, size);
}

void map_calls(KernelData& kernel, Name function, const std::function<Expr(Exprs)>& map) {
  kernel = map_all_nodes(kernel, [&](const Expr& node) {
    const auto* callee = node.as<Call>();
    return callee != nullptr && callee->function == function ? map(callee->args) : node;
  });
}

void trim_function(const Outline& outline, size_t position, KernelEdits& edits) {
  const Function& function = outline.kernel()->functions[position];
  add_change(outline, edits, [&function](KernelData& copy) {
    map_calls(copy, function.name, [&](Exprs arguments) {
      std::vector<Binding> bindings;
      for (size_t i = 0; i < arguments.size(); ++i)
        bindings.push_back({function.parameters[i].name, arguments[i]});
      return substitute(function.body, bindings);
    });
  });
  add_change(outline, edits, [position](KernelData& copy) { copy.functions[position].movable = false; });
  add_change(outline, edits, [position](KernelData& copy) { copy.functions[position].iterative = false; });
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    add_change(outline, edits, [&function, position, i](KernelData& copy) {
      Function& changed = copy.functions[position];
      changed.body =
          substitute(changed.body, changed.parameters[i].name, literal_of(changed.parameters[i].type, 1));
      changed.parameters.erase(changed.parameters.begin() + i);
      map_calls(copy, function.name, [&](Exprs arguments) {
        arguments.erase(arguments.begin() + i);
        return call(function.name, function.body.type(), std::move(arguments));
      });
    });
  }
}

}  // namespace

void lower_sizes(const Outline& outline, KernelEdits& edits) {
  const std::vector<Size>& sizes = outline.kernel()->sizes;
  for (const int64_t most : {2, 3, 5, 9, 17}) {
    add_change(outline, edits, [most](KernelData& copy) {
      for (Size& size : copy.sizes) size.value = std::min(size.value, most);
    });
  }
  for (size_t i = 0; i < sizes.size(); ++i) {
    for (const int64_t value : numbers_below(sizes[i].value))
      add_change(outline, edits, [i, value](KernelData& copy) { copy.sizes[i].value = value; });
  }
}

void trim_declarations(const Outline& outline, KernelEdits& edits) {
  const Kernel& kernel = outline.kernel();
  add_change(outline, edits, [](KernelData& copy) { copy.assumptions.clear(); });
  delete_each(outline, edits, &KernelData::assumptions);
  add_change(outline, edits, [](KernelData& copy) { copy.relaxed = false; });
  add_change(outline, edits, [](KernelData& copy) { copy.without.reset(); });
  for (size_t stage = 0; stage < stage_names.size(); ++stage) {
    if (kernel->without[stage])
      add_change(outline, edits, [stage](KernelData& copy) { copy.without.reset(stage); });
  }
  for (size_t position = 0; position < kernel->functions.size(); ++position)
    trim_function(outline, position, edits);
  for (const Size& size : kernel->sizes) {
    add_change(outline, edits, [&size](KernelData& copy) { replace_size(copy, size, integer(size.value)); });
    for (const Size& other : kernel->sizes) {
      if (&other == &size) continue;
      add_change(outline, edits,
                 [&size, &other](KernelData& copy) { replace_size(copy, size, variable(other.name)); });
    }
  }
}

void delete_declarations(const Outline& outline, KernelEdits& edits) {
  delete_each(outline, edits, &KernelData::arguments);
  delete_each(outline, edits, &KernelData::functions);
  delete_each(outline, edits, &KernelData::sizes);
}

}  // namespace nestsmith::fuzz
