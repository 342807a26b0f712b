#include "translate.h"

#include <nestsmith/ir/analysis/hull.h>
#include <nestsmith/ir/name_pool.h>
#include <nestsmith/ir/run/outputs.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/ir/verify.h>
#include <nestsmith/transforms/rewrite/names.h>

#include <numeric>

#include "lowering.h"
#include "polynomial.h"
#include "requests.h"
#include "scalars.h"
#include "shapes.h"
#include "site.h"
#include "size_values.h"

namespace nestsmith::c_import {
namespace {

// Fixed arrays of more cells than this make every case of a campaign slow.
constexpr int64_t most_untrimmed_cells = 1 << 15;

// The variables that an index is made of. A flag that only chooses, or a factor of data, is not among them.
void add_ingredients(const Expr& expr, const std::map<Name, Expr>& lets, std::set<Name>& found) {
  if (const auto* var = expr.as<Var>()) {
    const auto let = lets.find(var->name);
    if (found.insert(var->name).second && let != lets.end()) add_ingredients(let->second, lets, found);
    return;
  }
  const auto* apply = expr.as<Apply>();
  const bool shapes_index = apply == nullptr || apply->op <= Op::Mul || apply->op == Op::Mod ||
                            apply->op == Op::Select || apply->op == Op::Cast || apply->op == Op::Min ||
                            apply->op == Op::Max;
  if (expr.as<Load>() != nullptr || !is_integer(expr.type()) || (!expr->pure() && !shapes_index)) return;
  for_each_child(expr, [&](const Expr& child) { add_ingredients(child, lets, found); });
}

// Those that bounds, dimensions and strides use, and the subscripts of pointers, whose lengths follow from
// them.
std::set<Name> names_that_shape(const KernelData& kernel) {
  std::map<Name, Expr> lets;
  Exprs indices;
  for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    if (const auto* let = stmt.as<Let>()) lets[let->name] = let->value;
    if (stmt.as<Loop>() != nullptr || stmt.as<Buffer>() != nullptr)
      for_each_expr(stmt, [&](const Expr& expr) { indices.push_back(expr); });
  });
  for (const Buffer& argument : kernel.arguments) {
    std::ranges::copy_if(argument.dims, std::back_inserter(indices),
                         [](const Expr& dim) { return dim != Expr(); });
    for (const Access& access : accesses_in(kernel, argument.name)) {
      for (size_t dim = 0; dim < argument.dims.size(); ++dim) {
        const Expr& index = (*access.indices)[dim];
        if (!argument.dims[dim] || (index->pure() && Polynomial(index).degree() > 1))
          indices.push_back(index);
      }
    }
  }
  std::set<Name> found;
  for (const Expr& index : indices) add_ingredients(index, lets, found);
  return found;
}

// Loops are named before the scalars that shared their counters' names.
Block with_final_names(const KernelData& kernel) {
  NamePool names;
  for (const Size& size : kernel.sizes) names.claim(size.name);
  for (const Buffer& argument : kernel.arguments) names.claim(argument.name);
  for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    if (!name_of(stmt).empty()) names.reserve(stem_of(name_of(stmt)));
  });
  const Block body = renamed(kernel.body, [&](const Stmt& stmt) {
    return stmt.as<Loop>() != nullptr ? names.claim(stem_of(name_of(stmt))) : name_of(stmt);
  });
  size_t stores = 0;
  return renamed(body, [&](const Stmt& stmt) {
    if (stmt.as<Store>() != nullptr) return positional_label(stores++);
    return is_declaration(stmt) ? names.claim(stem_of(name_of(stmt))) : name_of(stmt);
  });
}

class Translator {
 public:
  Translator(Unit& unit, const ImportOptions& options)
      : unit_(unit),
        options_(options),
        selection_(select_code(unit, options)),
        ports_(ports_of(unit, selection_)),
        requests_(options, ports_) {}

  ImportedKernel run() {
    lower();
    for (Buffer& argument : kernel_.arguments) argument.role = role_of(argument);
    note_arguments();
    for (Buffer& argument : kernel_.arguments) shape(argument);
    drop_implied_assumptions();
    if (!kernel_.assumptions.empty())
      lowered_.notes.push_back(
          fmt::format("the sizes are taken to meet: {}", fmt::join(kernel_.assumptions, ", ")));
    choose_size_values(kernel_, options_.sizes, lowered_.usual_sizes);
    kernel_.body = with_final_names(kernel_);
    const Kernel kernel(kernel_);
    verify(kernel);
    return {{}, kernel, lowered_.notes, initial_values(), call_site_of(unit_, selection_, ports_, fixed_)};
  }

 private:
  // The first run takes every integer for a size, to see which need be.
  void lower() {
    LoweringChoices choices{requests_.possible_sizes, options_.sizes, requests_.fixed};
    lower_with(choices);
    const std::set<Name> needed = names_that_shape(kernel_);
    std::erase_if(choices.sizes, [&](Name name) {
      return !needed.contains(name) && !requests_.wanted_sizes.contains(name);
    });
    const std::vector<std::string> notes = settle_values_below_one(choices);
    choices.drops_unreachable_branches = true;
    lower_with(choices);
    fixed_ = choices.fixed;
    lowered_.notes.append_range(notes);
    for (const Name name : requests_.new_sizes) kernel_.sizes.push_back({name});
  }

  // No size can hold the `k = 0` that a region starts from, so that becomes a constant. Gives the notes.
  std::vector<std::string> settle_values_below_one(LoweringChoices& choices) const {
    std::vector<std::string> notes;
    for (const Port& port : ports_) {
      const auto usual = lowered_.usual_sizes.find(port.name);
      if (usual == lowered_.usual_sizes.end() || usual->second >= 1 || !choices.sizes.contains(port.name) ||
          requests_.wanted_sizes.contains(port.name))
        continue;
      if (port.keeps_initializer) {
        choices.sizes.erase(port.name);
        choices.fixed.insert(*usual);
      }
      notes.push_back(
          port.keeps_initializer
              ? fmt::format("{} keeps its initial value, {}; give another with --size or --fix", port.name,
                            usual->second)
              : fmt::format(
                    "{0} is a size, so at least 1; for the {1} that the file gives it, use --fix {0}={1}",
                    port.name, usual->second));
    }
    return notes;
  }

  void lower_with(const LoweringChoices& choices) {
    lowered_ = Lowering(selection_, ports_, choices).run();
    kernel_.body = with_tidy_scalars(kernel_, lowered_.fleeting);
  }

  [[nodiscard]] Role role_of(const Buffer& argument) const {
    const Accesses accesses = accesses_in(kernel_, argument.name);
    if (std::ranges::none_of(accesses, &Access::writes)) return Role::In;
    return std::ranges::any_of(accesses, &Access::reads) ? Role::InOut : Role::Out;
  }

  void note(std::span<const Name> names, std::string_view text) {
    if (!names.empty()) lowered_.notes.push_back(fmt::format("{}: {}", text, fmt::join(names, ", ")));
  }

  void note_arguments() {
    note(trusted_not_to_overlap(ports_, selection_, kernel_),
         "without restrict, these are taken not to overlap");
    std::vector<Name> as_signed;
    std::vector<Name> initialized;
    for (const Port& port : ports_) {
      const CType& element = port.variable->type.leaf();
      if (kernel_.argument(port.name) != nullptr && element.is_unsigned() && element.bits >= 32)
        as_signed.push_back(port.name);
      if (lowered_.initial_values.contains(port.name)) initialized.push_back(port.name);
    }
    note(as_signed, "these are unsigned, and hold the same bits in signed cells");
    note(initialized, "these are arguments, which `run` and `bench` start from their initializers");
  }

  void shape(Buffer& argument) {
    const Port& port = *std::ranges::find(ports_, argument.name, &Port::name);
    if (const auto given = requests_.extents.find(argument.name); given != requests_.extents.end())
      set_extents(argument, given->second);
    if (argument.dims.size() == 1) recover_rows(kernel_, argument, options_.sizes);

    const Accesses accesses = accesses_in(kernel_, argument.name);
    for (size_t dim = 0; dim < argument.dims.size(); ++dim) {
      if (!argument.dims[dim]) argument.dims[dim] = inferred_length(port, accesses, dim);
    }
    if (options_.trims_arrays) trim(argument, accesses);
  }

  void set_extents(Buffer& argument, const Exprs& lengths) {
    lowered_.initial_values.erase(argument.name);
    if (argument.dims.size() == 1) {
      argument.dims[0] = std::accumulate(lengths.begin() + 1, lengths.end(), lengths[0], std::multiplies<>());
      return;
    }
    // What the type says of inner dimensions is the layout, and stays.
    bool fits = lengths.size() <= argument.dims.size();
    for (size_t dim = 0; fits && dim < lengths.size(); ++dim) {
      fits = dim == 0 || !argument.dims[dim] || argument.dims[dim] == lengths[dim];
      argument.dims[dim] = lengths[dim];
    }
    if (!fits)
      throw Error(fmt::format("--extent: the lengths do not match the dimensions that the type of '{}' has",
                              argument.name));
  }

  [[nodiscard]] Expr inferred_length(const Port& port, const Accesses& accesses, size_t dim) const {
    const auto spot_of = [&](const Access& access) {
      return Spot{selection_.code->spot.file, (*access.stmt)->where};
    };
    for (const Access& access : accesses) {
      const Expr& index = (*access.indices)[dim];
      const auto least = extreme_over(index, Extreme::Least, Scope(access.scope.kernel()), access.scope, 0);
      if (least && least->as_int().value_or(0) < 0 && is_unguarded(access) &&
          !access.scope.proves_le(integer(0), index))
        refuse(spot_of(access),
               fmt::format("an access before the cell that '{}' points to", port.variable->name));
    }
    const Extent extent = extent_of(kernel_, accesses, dim);
    if (extent.length) return extent.length;
    const bool has_rows = port.variable->type.element->kind == CType::Kind::Pointer;
    throw Rejection(
        spot_of(*extent.unbounded),
        fmt::format("cannot infer the length of '{0}' from this subscript; give it with --extent {0}={1}",
                    port.name, has_rows ? "ROWS,COLUMNS" : "LENGTH"));
  }

  void trim(Buffer& argument, const Accesses& accesses) {
    double cells = 1;
    for (const Expr& dim : argument.dims) cells *= static_cast<double>(dim.as_int().value_or(0));
    if (cells <= most_untrimmed_cells) return;
    const Exprs declared = argument.dims;
    for (size_t dim = 0; dim < declared.size(); ++dim) {
      const Expr length = extent_of(kernel_, accesses, dim).length;
      if (length && !length.as_int()) argument.dims[dim] = minimum(length, declared[dim]);
    }
    if (argument.dims == declared) return;
    lowered_.initial_values.erase(argument.name);
    add_once(lowered_.notes, "large arrays are cut to the part that the sizes reach");
  }

  void drop_implied_assumptions() {
    Exprs& assumptions = kernel_.assumptions;
    for (size_t i = assumptions.size(); i-- > 0;) {
      KernelData others{.sizes = kernel_.sizes, .assumptions = assumptions};
      others.assumptions.erase(others.assumptions.begin() + i);
      if (Scope(Kernel(others)).proves(assumptions[i])) assumptions = others.assumptions;
    }
  }

  [[nodiscard]] std::string initial_values() const {
    std::vector<std::string> members;
    for (const auto& [name, values] : lowered_.initial_values) {
      std::vector<std::string> cells;
      for (const Scalar value : values) cells.push_back(to_json(loaded(kernel_.argument(name)->type), value));
      members.push_back(fmt::format(R"("{}": [{}])", name, fmt::join(cells, ", ")));
    }
    return members.empty() ? "" : fmt::format("{{{}}}", fmt::join(members, ", "));
  }

  const Unit& unit_;
  const ImportOptions& options_;
  Selection selection_;
  std::vector<Port> ports_;
  Requests requests_;
  std::map<Name, int64_t> fixed_;
  Lowered lowered_;
  KernelData& kernel_ = lowered_.kernel;
};

}  // namespace

ImportedKernel translate(Unit& unit, const ImportOptions& options) { return Translator(unit, options).run(); }

}  // namespace nestsmith::c_import
