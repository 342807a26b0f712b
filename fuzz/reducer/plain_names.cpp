// The same short names in every reduced finding.

#include <nestsmith/fuzz/reducer/edits.h>
#include <nestsmith/fuzz/reducer/witness.h>
#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/ir/name_pool.h>
#include <nestsmith/ir/verify.h>

namespace nestsmith::fuzz {
namespace {

constexpr std::string_view plain_kernel_name = "reduced";

// Labels and functions have names apart from the rest.
class PlainNames {
 public:
  PlainNames(const Kernel& kernel, size_t first_letter) : first_letter_(first_letter) {
    for (const Size& size : kernel->sizes) add(values_, size.name, "NMKL");
    for (const Buffer& argument : kernel->arguments) add(values_, argument.name, "ABCDEFGH");
    for (const Function& function : kernel->functions) add(functions_, function.name, "fgh");
    for_each_stmt(kernel->body, [&](const Stmt& stmt) {
      if (stmt.as<Loop>() != nullptr) add(values_, name_of(stmt), "ijklmn");
      if (stmt.as<Let>() != nullptr) add(values_, name_of(stmt), "xyzw");
      if (stmt.as<Buffer>() != nullptr) add(values_, name_of(stmt), "TUVW");
      if (stmt.as<Store>() != nullptr) labels_.emplace(name_of(stmt), positional_label(labels_.size()));
    });
  }

  [[nodiscard]] Name value(Name name) const { return in(values_, name); }
  [[nodiscard]] Name in_step(Name name) const {
    return values_.contains(name) ? value(name) : in(labels_, name);
  }

  [[nodiscard]] Kernel rename(KernelData kernel) const {
    std::vector<Function> functions = std::exchange(kernel.functions, {});
    for (Function& function : functions) {
      Renaming parameters;
      for (Parameter& parameter : function.parameters) {
        const Name plain = nth_name("abcde", parameters.size());
        parameters.emplace(std::exchange(parameter.name, plain), plain);
      }
      function.name = in(functions_, function.name);
      function.body = rename(function.body, parameters);
    }
    kernel = map_roots(std::move(kernel), [&](const Expr& root) { return rename(root, values_); });
    kernel.name = Name(plain_kernel_name);
    kernel.functions = std::move(functions);
    for (Size& size : kernel.sizes) size.name = value(size.name);
    for (Buffer& argument : kernel.arguments) argument.name = value(argument.name);
    kernel.body = map_statements(kernel.body, [&](const Stmt& stmt) { return Block{rename(stmt->kind)}; });
    return Kernel(std::move(kernel));
  }

 private:
  using Renaming = std::map<Name, Name>;

  static Name nth_name(std::string_view letters, size_t n) {
    const size_t round = n / letters.size();
    return Name(letters[n % letters.size()] + (round == 0 ? "" : std::to_string(round)));
  }

  static Name in(const Renaming& renaming, Name name) {
    return renaming.contains(name) ? renaming.at(name) : name;
  }

  void add(Renaming& renaming, Name name, std::string_view letters) {
    renaming.emplace(name, nth_name(letters, first_letter_ + used_[letters]++));
  }

  [[nodiscard]] Expr rename(const Expr& expr, const Renaming& values) const {
    if (const auto* var = expr.as<Var>()) return variable(in(values, var->name), expr.type());
    Expr mapped = map_children(expr, [&](const Expr& child) { return rename(child, values); });
    if (const auto* read = mapped.as<Load>()) return load(value(read->buffer), expr.type(), read->indices);
    if (const auto* callee = mapped.as<Call>())
      return call(in(functions_, callee->function), expr.type(), callee->args);
    return mapped;
  }

  [[nodiscard]] Stmt rename(StmtKind kind) const {
    std::visit(Overloaded{[&](Loop& loop) { loop.var = value(loop.var); }, [](If&) {},
                          [&](Store& store) {
                            store.label = in(labels_, store.label);
                            store.buffer = value(store.buffer);
                          },
                          [&](auto& declaration) { declaration.name = value(declaration.name); }},
               kind);
    return statement(std::move(kind));
  }

  size_t first_letter_;
  Renaming values_, labels_, functions_;
  std::map<std::string_view, size_t> used_;
};

std::optional<Witness> with_names(const PlainNames& names, const Witness& witness, const StepList& steps) {
  Witness changed = witness;
  changed.kernel = names.rename(*witness.kernel);
  if (changed.kernel == witness.kernel) return std::nullopt;
  verify(changed.kernel);
  changed.kernel = settle_marks(changed.kernel);
  for (Size& size : changed.run_sizes) size.name = names.value(size.name);
  changed.inputs.clear();
  for (const auto& [name, tensor] : witness.inputs) changed.inputs.emplace(names.value(name), tensor);
  for (std::string& line : changed.steps) {
    const std::unique_ptr<Step> step = step_from(line, steps);
    for (const Field& field : step->fields()) {
      for (Name& name : field.names()) name = names.in_step(name);
    }
    line = step->text();
  }
  return changed;
}

}  // namespace

// Names decide the order of a sum's terms, on which a failure may depend. So there are other letters to try.
Candidates plain_names(const Witness& witness, const StepList& steps) {
  Candidates candidates;
  for (size_t letter = 0; letter < (witness.kernel->name.text() == plain_kernel_name ? 1 : 4); ++letter)
    candidates.emplace_back([&witness, &steps, letter] {
      return with_names(PlainNames(witness.kernel, letter), witness, steps);
    });
  return candidates;
}

}  // namespace nestsmith::fuzz
