// Edits that delete statements, or open loops, branches and lets.

#include <nestsmith/fuzz/reducer/edits.h>

namespace nestsmith::fuzz {
namespace {

// Declarations stay, for the statements that are left.
void delete_runs(const Outline& outline, const Site& first, KernelEdits& edits) {
  const size_t count = first.block->size();
  for (size_t length = std::bit_floor(count - 1); length > 1; length /= 2) {
    for (size_t start = 0; start + 1 < count; start += length) {
      edits.emplace_back([&outline, &first, count, start, length] {
        Block kept;
        for (size_t i = 0; i < count; ++i) {
          if (i < start || i >= start + length || is_declaration((*first.block)[i]))
            kept.push_back((*first.block)[i]);
        }
        return *outline.replace(first, std::move(kept), count);
      });
    }
  }
}

class SiteEdits {
 public:
  SiteEdits(const Outline& outline, const Site& site, KernelEdits& edits)
      : outline_(&outline), site_(&site), edits_(&edits) {}

  void list(const Loop& loop) const {
    Exprs iterations = {loop.lo, loop.hi - 1, loop.lo + 1, integer(0), integer(1)};
    if (const Site* outer = site_->enclosing_loop()) iterations.push_back(variable(outer->loop().var));
    for (const Expr& index : iterations)
      replace([&loop, index] { return substitute(loop.body, loop.var, index); });
    replace_using_cell(
        [&loop](const Expr& cell) { return substitute(loop.body, loop.var, as_type(Type::I64, cell)); });
    store_instead(loop.lo);
    store_instead(loop.hi);
    for (const int64_t trips : {2, 3}) {
      change<Loop>(
          [trips](Loop& copy) { std::tie(copy.lo, copy.hi) = std::pair(integer(0), integer(trips)); });
    }
    change<Loop>([](Loop& copy) { copy.hi = copy.lo + 2; });
    change<Loop>([](Loop& copy) {
      copy.body = substitute(copy.body, copy.var, variable(copy.var) + copy.lo);
      copy.hi = copy.hi - std::exchange(copy.lo, integer(0));
    });
    const Marks marks = loop.written_marks();
    if (marks.any()) {
      for (const Marks fewer : {Marks{}, Marks{marks.vector}, Marks{0, marks.parallel}, Marks{0, false, true},
                                Marks{marks.vector / 2, marks.parallel, marks.independent}}) {
        change<Loop>(
            [fewer](Loop& copy) { std::tie(copy.marks, copy.unproven) = std::pair(fewer, Marks{}); });
      }
    }
    const Site* next = site_->next();
    if (next != nullptr && next->is<Loop>()) join_with(loop, next->loop());
  }

  void list(const If& branch) const {
    replace([&branch] { return branch.then_body; });
    store_instead(branch.condition);
    if (!branch.else_body.empty()) {
      replace([&branch] { return branch.else_body; });
      change<If>([](If& copy) { copy.else_body.clear(); });
      change<If>([](If& copy) { copy = {negation(copy.condition), copy.else_body}; });
    }
    if (branch.likelihood != Likelihood::Unknown) change<If>([](If& copy) { copy.likelihood = {}; });
    // As a choice of value, a guard takes no line.
    if (branch.then_body.size() != 1 || branch.then_body[0].as<Store>() == nullptr) return;
    replace([&branch] {
      Store store = *branch.then_body[0].as<Store>();
      store.value = select(branch.condition, store.value, literal_of(store.value.type(), 0));
      return Block{statement(std::move(store))};
    });
  }

  void list(const Store& store) const {
    for (const Expr& index : store.indices) store_instead(index);
    if (!store.update) return;
    change<Store>([](Store& copy) { copy.update.reset(); });
    change<Store>([](Store& copy) { copy.update = Op::Add; });
  }

  void list(const Let& let) const {
    for (const Expr& value : {literal_of(let.value.type(), 1), let.value}) {
      edits_->emplace_back([outline = outline_, site = site_, &let, value] {
        const Block rest(site->rest().begin(), site->rest().end());
        return *outline->replace(*site, substitute(rest, let.name, value), rest.size() + 1);
      });
    }
  }

  void list(const Buffer&) const {}

 private:
  void replace(std::function<Block()> make, size_t count = 1) const {
    edits_->emplace_back([outline = outline_, site = site_, make = std::move(make), count] {
      return *outline->replace(*site, make(), count);
    });
  }

  // `make` gets the first cell of the last argument, which may then be read and written.
  void replace_using_cell(std::function<Block(const Expr&)> make) const {
    if (outline_->kernel()->arguments.empty()) return;
    edits_->emplace_back([outline = outline_, site = site_, make = std::move(make)] {
      const Buffer& last = outline->kernel()->arguments.back();
      KernelData kernel =
          *outline->replace(*site, make(load(last.name, last.type, Exprs(last.dims.size(), integer(0)))));
      kernel.arguments.back().role = Role::InOut;
      return kernel;
    });
  }

  // A fault in an expression then looks the same wherever the expression stood.
  void store_instead(const Expr& value) const {
    if (value->depth == 1) return;
    replace_using_cell([value](const Expr& cell) {
      const Load& place = *cell.as<Load>();
      return Block{statement(Store{Name("shown"), place.buffer, place.indices, as_type(cell.type(), value)})};
    });
  }

  template <class Kind>
  void change(std::function<void(Kind&)> alter) const {
    replace([site = site_, alter = std::move(alter)] {
      Kind copy = *site->stmt->as<Kind>();
      alter(copy);
      return Block{statement(std::move(copy))};
    });
  }

  // Under the header of either.
  void join_with(const Loop& first, const Loop& second) const {
    for (const Loop* kept : {&first, &second}) {
      replace(
          [&first, &second, kept] {
            Loop joined = *kept;
            joined.body = substitute(first.body, first.var, variable(kept->var));
            for (const Stmt& stmt : substitute(second.body, second.var, variable(kept->var)))
              joined.body.push_back(stmt);
            return Block{statement(std::move(joined))};
          },
          2);
    }
  }

  const Outline* outline_;
  const Site* site_;
  KernelEdits* edits_;
};

}  // namespace

void delete_statements(const Outline& outline, KernelEdits& edits) {
  edits.emplace_back([&outline] { return *outline.kernel(); });
  for (const Site& site : outline.sites()) {
    if (site.position == 0) delete_runs(outline, site, edits);
    edits.emplace_back([&outline, &site] { return *outline.replace(site, {}); });
  }
}

void open_control(const Outline& outline, KernelEdits& edits) {
  for (const Site& site : outline.sites())
    std::visit([&](const auto& kind) { SiteEdits(outline, site, edits).list(kind); }, (*site.stmt)->kind);
}

}  // namespace nestsmith::fuzz
