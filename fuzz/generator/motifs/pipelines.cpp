// Chains of stages, each a stencil of the one before, with at most one thing that spoils the chain.

#include <nestsmith/fuzz/generator/motifs/motifs.h>

namespace nestsmith::generator {
namespace {

enum class Spoiler : uint8_t {
  None,
  SourceOverwritten,  // between the first stage and the next
  WritesSource,       // the last stage does, as in a Jacobi step
  Patched,            // a stage is written again, in part
  SecondReader,
  StageIsOutput,
};

class PipelineDraft {
 public:
  PipelineDraft(Generator& g, Dice at)
      : g_(g),
        at_(at),
        extents_(g.extents(usual_depth(g, at["deep"].percent(15) ? 3 : 2))),
        spoiler_(at["spoiled"].percent(45) ? static_cast<Spoiler>(at["spoiler"].between(1, 5))
                                           : Spoiler::None) {}

  Block draw() {
    const bool source_changes = spoiler_ == Spoiler::SourceOverwritten || spoiler_ == Spoiler::WritesSource;
    stages_ = {&g_.argument(source_changes ? Role::InOut : Role::In, extents_.size(), 0)};
    const size_t count = at_["stages"].pick({1, 1, 1, 2, 2, 3});
    spoiled_ = 1 + at_["spoiled stage"].below(count);
    for (size_t stage = 1; stage <= count; ++stage) {
      const bool is_output = spoiler_ == Spoiler::StageIsOutput && stage == spoiled_;
      stages_.push_back(&g_.new_array(at_["array"][stage], is_output ? Role::Out : Role::Tmp, extents_));
    }
    const bool repeats =
        spoiler_ == Spoiler::WritesSource && count == 1 && extents_.size() < 3 && at_["repeats"].percent(50);
    const Block code = repeats ? Block{g_.loop(g_.whole({2}), [&] { return all_stages(); })} : all_stages();
    Block out;
    for (const Array* stage : stages_) {
      if (stage->role == Role::Tmp) out.push_back(statement(g_.declaration(*stage)));
    }
    append(out, code);
    return out;
  }

 private:
  // From the last to the first, since a stage's readers decide how large it is.
  Block all_stages() {
    Block out = consumer(at_["consumer"], stages_.size(), 0);
    if (spoiler_ == Spoiler::SecondReader) append(out, consumer(at_["second consumer"], spoiled_ + 1, 1));
    for (size_t stage = stages_.size() - 1; stage > 0; --stage) {
      Block after;
      if (spoiler_ == Spoiler::Patched && stage == spoiled_) after = overwrite(*stages_[stage]);
      if (spoiler_ == Spoiler::SourceOverwritten && stage == 1) after = overwrite(*stages_[0]);
      const Dice own = at_["stage"][stage];
      Block code = g_.producer(own["producer"], *stages_[stage], [&](const Cell& cell) {
        const size_t loops = g_.place.loops.size();
        return g_.definition(own["definition"], cell, [&](Dice formula) {
          Indices centre = cell.subscripts;
          // Inside a reduction, the stencil slides with its loop.
          if (g_.place.loops.size() > loops && g_.may(Feature::Strides))
            centre.back() = centre.back() + g_.innermost();
          return stencil(formula, stage, centre, cell.type());
        });
      });
      append(code, std::move(after));
      append(code, std::move(out));
      out = std::move(code);
    }
    return out;
  }

  [[nodiscard]] Indices innermost_loops() const {
    return {g_.place.loops.end() - std::ssize(extents_), g_.place.loops.end()};
  }

  Block consumer(Dice at, size_t stage, uint64_t variant) {
    return g_.nest(at["nest"], extents_, [&] {
      return perhaps_guarded(g_, at["guard"], 10, [&] {
        const Cell cell = spoiler_ == Spoiler::WritesSource ? g_.fitted(*stages_[0], innermost_loops())
                                                            : result_cell(g_, variant);
        const Generator::Excursion storing(g_);
        g_.place.target = cell.array;
        return Block{store(cell, stencil(at["stencil"], stage, innermost_loops(), cell.type()))};
      });
    });
  }

  // One cell, a row or all of it.
  Block overwrite(Array& array) {
    const Dice at = at_["overwrite"];
    return g_.nest(at["nest"], std::span(extents_).last(at["depth"].below(extents_.size() + 1)),
                   [&] { return Block{write_to(g_, at["write"], g_.cell_of(at["cell"], array))}; });
  }

  Expr stencil(Dice at, size_t stage, const Indices& centre, Type type) {
    Expr sum;
    const int taps = at["taps"].pick({1, 1, 2, 2, 2, 3});
    for (int position = 0; position < taps; ++position) {
      const Dice own = at["tap"][position];
      // Reaching past the stage before makes a diamond.
      Array& source =
          *stages_[position > 0 && stage > 2 && own["earlier"].percent(25) ? stage - 2 : stage - 1];
      const Expr tap =
          converted(own, type, g_.fitted(source, tap_subscripts(at["sampling"], own, centre)).read());
      sum = sum ? stirred(sum, tap) : tap;
    }
    return at["plain"].percent(40) ? sum : combined(at, sum, filler(g_, at["filler"], type));
  }

  // All taps of a stencil share their sampling.
  Indices tap_subscripts(Dice sampling, Dice at, Indices subscripts) {
    if (subscripts.size() > 1 && sampling["transposed"].percent(8)) std::swap(subscripts[0], subscripts[1]);
    for (size_t d = 0; d < subscripts.size(); ++d) {
      Index& subscript = subscripts[d];
      const Bound last = above(subscript.hi, {});
      const uint64_t form = sampling[d].below(30);
      if (form < 3 && g_.may(Feature::Strides)) subscript = subscript * (form == 0 ? -1 : 2);
      if (form == 3 && g_.may(Feature::DivMod)) subscript = subscript / 2;
      if (at[d]["varied"].percent(5)) subscript = g_.varied(at[d]["variation"], subscript);
      const int64_t offset = at[d].pick({0, 0, 0, 1, 1, 2, 3});
      if ((form == 4 || form == 5) && g_.may(Feature::Clamps)) {
        subscript = offset % 2 == 0 ? at_least(subscript + -1, fixed_index(0))
                                    : at_most(subscript + 1, g_.exactly(last));
      } else if (offset != 0 && g_.may(Feature::Stencils)) {
        subscript = subscript + offset;
      }
    }
    return subscripts;
  }

  Generator& g_;
  Dice at_;
  std::vector<Bound> extents_;
  Spoiler spoiler_;
  size_t spoiled_ = 0;
  std::vector<Array*> stages_;  // the source first
};

}  // namespace

Block pipeline(Generator& g, Dice at) { return PipelineDraft(g, at).draw(); }

}  // namespace nestsmith::generator
