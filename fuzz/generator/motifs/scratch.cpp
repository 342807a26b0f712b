// Temporaries that outlive an iteration: some are private to it all the same, and some carry values on.

#include <nestsmith/fuzz/generator/motifs/motifs.h>

namespace nestsmith::generator {
namespace {

// Runs the body for each cell of a row, or just once if there is no row.
Block along_row(Generator& g, std::span<const Bound> row, const std::function<Block(Indices)>& body) {
  if (row.empty()) return body({});
  return {g.loop(g.whole(row[0]), [&] { return body({g.innermost()}); })};
}

// Every cell starts with a value, which may be one literal.
Block filled(Generator& g, Dice at, Array& array) {
  return g.producer(at, array, [&](const Cell& cell) {
    return Block{store(cell, at["literal"].percent(60) ? g.literal(at["value"], cell.type())
                                                       : g.leaf(at["value"], cell.type()))};
  });
}

enum class Reuse : uint8_t { Private, ReadFirst, WrittenSometimes, WrittenInPart, ReadAfterwards };

Block write_scratch(Generator& g, Dice at, Array& array, std::vector<Bound> row, Reuse reuse) {
  if (reuse == Reuse::WrittenInPart && !row.empty()) row[0] = row[0] + -1;
  return along_row(g, row, [&](const Indices& subscripts) {
    return perhaps_guarded(g, at["guard"], reuse == Reuse::WrittenSometimes ? 100 : 0, [&] {
      const Cell cell = g.fitted(array, subscripts);
      if (at["literal"].percent(12)) return Block{store(cell, g.literal(at["value"], cell.type()))};
      return g.definition(at["definition"], cell,
                          [&](Dice formula) { return filler(g, formula, cell.type()); });
    });
  });
}

Block read_scratch(Generator& g, Dice at, Array& array, std::span<const Bound> row, uint64_t variant) {
  return along_row(g, row, [&](Indices subscripts) {
    if (!row.empty() && at["reversed"].percent(25) && g.may(Feature::Strides))
      subscripts[0] = subscripts[0] * -1;
    return flow_into(g, at["flow"], result_cell(g, variant), g.fitted(array, std::move(subscripts)).read());
  });
}

// A scalar or a row, declared outside the loops that reuse it.
Block reused_temporary(Generator& g, Dice at) {
  const std::vector<Bound> extents =
      g.extents(std::max<size_t>(usual_depth(g, 3), at["row"].percent(40) ? 2 : 1));
  const size_t rank = at["row"].percent(40) ? 1 : 0;
  const std::vector<Bound> row(extents.end() - static_cast<ptrdiff_t>(rank), extents.end());
  const std::span<const Bound> loops = std::span(extents).first(extents.size() - rank);
  const size_t outside = at["declared inside"].percent(35) ? at["level"].below(loops.size() + 1) : 0;
  const Reuse reuse =
      at["private"].percent(40) ? Reuse::Private : static_cast<Reuse>(at["reuse"].between(1, 4));
  return g.nest(at["outer"], loops.first(outside), [&] {
    Array& array = g.new_array(at["array"], Role::Tmp, row);
    array.dims = row;
    array.grows = false;
    Block out{statement(g.declaration(array))};
    if (reuse != Reuse::Private || at["filled"].percent(20)) append(out, filled(g, at["fill"], array));
    append(out, g.nest(at["nest"], loops.subspan(outside), [&] {
      Block body;
      if (reuse == Reuse::ReadFirst) append(body, read_scratch(g, at["read"], array, row, 0));
      append(body, write_scratch(g, at["write"], array, row, reuse));
      if (reuse != Reuse::ReadFirst) append(body, read_scratch(g, at["read"], array, row, 0));
      return body;
    }));
    if (reuse == Reuse::ReadAfterwards) append(out, read_scratch(g, at["last read"], array, row, 1));
    return out;
  });
}

// Iteration i writes T[i + width], and reads some of the cells from T[i] up to that one.
class RollingWindow {
 public:
  RollingWindow(Generator& g, Dice at)
      : g_(g),
        at_(at),
        extents_(g.extents(usual_depth(g, 2))),
        width_(at["width"].pick({1, 1, 2, 2, 3, 4})),
        array_(g.new_array(at["array"], Role::Tmp, extents_)) {
    array_.dims = extents_;
    array_.dims[0] = array_.dims[0] + width_;
    array_.grows = false;
  }

  Block draw() {
    Block out{statement(g_.declaration(array_))};
    out.push_back(g_.loop(g_.whole({width_}), [&] { return write(at_["prologue"], g_.innermost(), false); }));
    out.push_back(g_.loop(g_.whole(extents_[0]), [&] {
      const Index i = g_.innermost();
      const bool reads_first = at_["reads first"].percent(25);
      Block body = reads_first ? read(i, width_ - 1) : Block();
      append(body, write(at_["write"], i + width_, at_["recurs"].percent(25) && g_.may(Feature::InPlace)));
      if (!reads_first) append(body, read(i, width_));
      return body;
    }));
    if (at_["read afterwards"].percent(15)) {
      const Index kept = g_.exactly(at_["kept"].pick<Bound>({{0}, extents_[0] + -1, extents_[0]}));
      append(out, along_row(g_, row(), [&](const Indices& rest) {
               return Block{store(result_cell(g_, 1), cell(kept, rest).read())};
             }));
    }
    return out;
  }

 private:
  [[nodiscard]] std::span<const Bound> row() const { return std::span(extents_).subspan(1); }

  Cell cell(const Index& first, Indices rest) {
    rest.insert(rest.begin(), first);
    return g_.fitted(array_, std::move(rest));
  }

  Block write(Dice at, const Index& first, bool recurs) {
    return along_row(g_, row(), [&](const Indices& rest) {
      const Expr fresh = filler(g_, at["value"], loaded(array_.type));
      const Expr stored =
          recurs ? stirred(cell(first + -at["back"].between(1, width_), rest).read(), fresh) : fresh;
      return Block{store(cell(first, rest), stored)};
    });
  }

  Block read(const Index& i, int64_t reach) {
    return along_row(g_, row(), [&](const Indices& rest) {
      const Index oldest = at_["pinned"].percent(10) ? fixed_index(0) : i;
      const Expr newer = cell(i + at_["newer"].between(0, reach), rest).read();
      return Block{store(result_cell(g_, 0), stirred(cell(oldest, rest).read(), newer))};
    });
  }

  Generator& g_;
  Dice at_;
  std::vector<Bound> extents_;
  int64_t width_;
  Array& array_;
};

}  // namespace

Block scratch_nest(Generator& g, Dice at) {
  if (at["window"].percent(40) && g.may(Feature::Stencils)) return RollingWindow(g, at).draw();
  return reused_temporary(g, at);
}

}  // namespace nestsmith::generator
