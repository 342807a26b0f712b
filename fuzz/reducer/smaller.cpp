#include <nestsmith/fuzz/reducer/edits.h>
#include <nestsmith/fuzz/reducer/smaller.h>
#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/verify.h>

#include <cmath>

namespace nestsmith::fuzz {
namespace {

double oddity_of(Type type) {
  constexpr std::array<double, type_names.size()> oddities = {0, 5, 5, 6, 6, 1, 0, 2, 3};
  return oddities[static_cast<size_t>(type)];
}

// Logarithmic, so that one huge number does not absorb a change to a small one.
double oddity_of(int64_t number) {
  return std::log2(1 + std::abs(static_cast<double>(number))) + (number < 0 ? 0.5 : 0);
}

double oddity_of(Type type, Scalar value) {
  if (!is_float(type)) return oddity_of(value.as<int64_t>());
  const auto number = convert(value, type, Type::F64).as<double>();
  const bool is_whole = std::abs(number) < 1e9 && number == std::trunc(number) && !std::signbit(number);
  return is_whole ? oddity_of(static_cast<int64_t>(number)) : 64;
}

void weigh_node(const Expr& node, Complexity& total) {
  std::visit(Overloaded{[&](const Const& literal) {
                          total.nodes += 1;
                          total.detail += oddity_of(node.type(), literal.value);
                        },
                        [&](const Var&) { total.nodes += 2; }, [&](const Load&) { total.nodes += 5; },
                        [&](const Call&) { total.nodes += 6; },
                        [&](const Apply& apply) {
                          total.nodes += 2;
                          total.detail += apply.op == Op::Add ? 0 : 1;
                        },
                        [&](const Linear& sum) {
                          total.nodes += 2 * (std::ssize(sum.terms) - 1) + (sum.constant != 0 ? 2 : 0);
                          total.detail += oddity_of(sum.constant);
                          for (const Term& term : sum.terms) {
                            total.nodes += term.factor != 1 ? 1 : 0;
                            total.detail += oddity_of(term.factor);
                          }
                        }},
             node->kind);
}

void weigh_buffer(const Buffer& buffer, Complexity& total) {
  total.lines += 1;
  total.nodes += buffer.role == Role::Tmp ? 2 : buffer.role == Role::InOut ? 1 : 0;
  total.detail += oddity_of(buffer.type);
  // An empty buffer would puzzle a reader.
  total.detail += 4 * static_cast<double>(std::ranges::count(buffer.dims, 0, &Expr::as_int));
}

void weigh_statement(const Stmt& stmt, Complexity& total) {
  std::visit(
      Overloaded{[&](const Loop& loop) {
                   const Marks marks = loop.written_marks();
                   total.lines += 2;
                   total.nodes += std::ranges::count(
                       std::array{marks.vector != 0, marks.parallel, marks.independent}, true);
                   total.detail += marks.vector;
                 },
                 [&](const If& branch) {
                   const bool chained = branch.else_body.size() == 1 && branch.else_body[0].as<If>();
                   total.lines += chained ? 1 : branch.else_body.empty() ? 2 : 3;
                   total.nodes += branch.likelihood != Likelihood::Unknown ? 1 : 0;
                 },
                 [&](const Store& store) {
                   total.lines += 1;
                   total.nodes += store.update ? 3 : 0;
                   total.detail += store.update.value_or(Op::Add) == Op::Add ? 0 : 1;
                 },
                 [&](const Let&) { total.lines += 1; }, [&](const Buffer& tmp) { weigh_buffer(tmp, total); }},
      stmt->kind);
}

void list_edits(EditFamily family, const Outline& outline, KernelEdits& edits) {
  switch (family) {
    case EditFamily::Statements: return delete_statements(outline, edits);
    case EditFamily::Sizes: return lower_sizes(outline, edits);
    case EditFamily::Control: return open_control(outline, edits);
    case EditFamily::Declarations: return trim_declarations(outline, edits);
    case EditFamily::Buffers: return merge_buffers(outline, edits);
    case EditFamily::Expressions: return shorten_expressions(outline, edits);
    case EditFamily::Leftovers: delete_statements(outline, edits); return delete_declarations(outline, edits);
  }
}

}  // namespace

Complexity Complexity::of(const Kernel& kernel) {
  Complexity total{.lines = 2 + std::ssize(kernel->assumptions) + std::ssize(kernel->functions),
                   .nodes = std::ssize(kernel->sizes) + static_cast<int64_t>(kernel->without.count())};
  total.lines +=
      (kernel->functions.empty() ? 0 : 1) + (kernel->arguments.empty() || kernel->body.empty() ? 0 : 1);
  total.nodes += kernel->relaxed ? 1 : 0;
  for (const Size& size : kernel->sizes) total.detail += oddity_of(size.value);
  for (const Function& function : kernel->functions)
    total.nodes +=
        std::ssize(function.parameters) + (function.movable ? 1 : 0) + (function.iterative ? 1 : 0);
  for (const Buffer& argument : kernel->arguments) weigh_buffer(argument, total);
  for_each_stmt(kernel->body, [&](const Stmt& stmt) { weigh_statement(stmt, total); });
  for_each_root(*kernel, [&](const Expr& root) {
    for_each_node(root, [&](const Expr& node) { weigh_node(node, total); });
  });
  return total;
}

struct SmallerKernels::Listing {
  Outline outline;
  Complexity complexity;
  KernelEdits edits;
  std::vector<bool> tidies;  // for each edit
};

SmallerKernels::SmallerKernels(const Kernel& kernel, std::span<const EditFamily> families) {
  const auto listing = std::make_shared<Listing>(Listing{Outline(kernel), Complexity::of(kernel)});
  // Idle code that is still here may be what a failure needs.
  const bool is_tidy = tidied(*kernel) == *kernel;
  for (const EditFamily family : families) {
    list_edits(family, listing->outline, listing->edits);
    listing->tidies.resize(listing->edits.size(),
                           family == EditFamily::Statements || (is_tidy && family != EditFamily::Leftovers));
  }
  listing_ = listing;
}

size_t SmallerKernels::edits() const { return listing_->edits.size(); }

std::optional<Kernel> SmallerKernels::after(size_t edit) const {
  try {
    KernelData data = listing_->edits[edit]();
    const Kernel kernel(listing_->tidies[edit] ? tidied(std::move(data)) : std::move(data));
    if (Complexity::of(kernel) >= listing_->complexity) return std::nullopt;
    verify(kernel);
    return settle_marks(kernel);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Kernel> SmallerKernels::next() {
  while (position_ < edits()) {
    if (std::optional<Kernel> kernel = after(position_++)) return kernel;
  }
  return std::nullopt;
}

}  // namespace nestsmith::fuzz
