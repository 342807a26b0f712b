// Shrinks a tmp in three moves: it is declared in the loops to which it is private; each dimension is cut to
// the box that is used; and a dimension wraps around where only a few of its cells are live at once.

#include <nestsmith/ir/analysis/dependence.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/private_tmps.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>
#include <nestsmith/transforms/rewrite/storage.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

constexpr int64_t longest_window = 256;
constexpr size_t most_triples = 1000000;

// Two cells are live at once if one is written between a write of the other and a read of that. Each
// dimension in turn wraps at the greatest distance between such cells that agree in the dimensions before it.
class Liveness {
 public:
  Liveness(const Accesses& accesses, const Scope& region) : accesses_(accesses), region_(region) {}

  // Nothing if the window would be `limit` or longer.
  [[nodiscard]] std::optional<int64_t> window(size_t dim, int64_t limit) const {
    const auto writes = static_cast<size_t>(std::ranges::count_if(accesses_, &Access::writes));
    if (limit <= 1 || writes * writes * accesses_.size() > most_triples) return std::nullopt;
    int64_t length = 1;
    for (const Access& read : accesses_) {
      for (const Access& write : accesses_) {
        if (!read.reads() || !write.writes || !may_flow(write, read, region_)) continue;
        for (const Access& other : accesses_) {
          if (other.writes && !widen(length, limit, dim, {write, other, read})) return std::nullopt;
        }
      }
    }
    return length;
  }

 private:
  struct Triple {
    const Access& write;
    const Access& other;
    const Access& read;
  };

  [[nodiscard]] bool widen(int64_t& length, int64_t limit, size_t dim, const Triple& triple) const {
    if (!are_apart(triple, dim, length)) return true;
    if (are_apart(triple, dim, limit - 1)) return false;
    do {
      ++length;
    } while (are_apart(triple, dim, length));
    return true;
  }

  // Can the two live cells be `distance` or more apart?
  [[nodiscard]] bool are_apart(const Triple& triple, size_t dim, int64_t distance) const {
    Encoder encoder(region_.frame(), Sizes::Any);
    const AccessPair writes{triple.write, triple.other, encoder};
    encoder.assume_reached(writes.first_instance());
    encoder.assume_reached(writes.second_instance());
    encoder.require(writes.in_program_order(region_));
    const AccessPair later = writes.followed_by(triple.read, region_);
    Formula claim = AccessPair{triple.write, triple.read, encoder, 0, later.second_number}.same_cell();
    for (size_t before = 0; before < dim; ++before) claim.zero.push_back(writes.gap(before));
    const Affine gap = writes.gap(dim);
    claim.one_of(alternatives(Formula().at_most(Affine::number(distance), gap),
                              Formula().at_most(gap, Affine::number(-distance))));
    encoder.require(std::move(claim));
    return !encoder.solve(Effort::Moderate).empty();
  }

  const Accesses& accesses_;
  const Scope& region_;
};

// Nothing if no dimension shrinks.
std::optional<Kernel> shrunk(const Outline& outline, const Site& site) {
  const Buffer& tmp = site.buffer();
  const Scope scope = outline.scope(site).after(*site.stmt);
  const Accesses accesses = accesses_to({&tmp.name, 1}, site.rest(), scope);
  if (accesses.empty() || tmp.dims.empty()) return std::nullopt;
  const Scope& top = outline.top_scope();
  const Window window = window_on(box_of(accesses, tmp, scope), tmp, scope, top);

  Exprs dims = window.capacities;
  Exprs origins = window.origins;
  std::vector<bool> wraps(dims.size());
  for (size_t dim = 0; dim < dims.size(); ++dim) {
    if (top.proves_le(tmp.dims[dim], dims[dim]))
      std::tie(dims[dim], origins[dim]) = std::pair(tmp.dims[dim], integer(0));
    const int64_t limit = std::min(top.range(dims[dim]).hi, longest_window);
    if (const std::optional<int64_t> length = Liveness(accesses, scope).window(dim, limit)) {
      dims[dim] = integer(*length);
      wraps[dim] = true;
    }
  }
  if (dims == tmp.dims) return std::nullopt;
  return with_new_layout(outline, site, dims, [&](Exprs cell, const Scope& here) {
    for (size_t dim = 0; dim < cell.size(); ++dim) {
      cell[dim] = dims[dim].as_int() == 1 ? integer(0)
                  : wraps[dim]            ? simplified(cell[dim] % dims[dim], here)
                                          : cell[dim] - origins[dim];
    }
    return cell;
  });
}

Result<Kernel> compressed(const Outline& outline, Name buffer) {
  const Result<const Site*> site = outline.temporary(buffer);
  if (!site) return refused(site);
  const std::optional<Kernel> sunk =
      (*site)->buffer().dims.empty() ? std::nullopt : with_tmp_sunk(outline, buffer);
  if (!sunk) {
    if (std::optional<Kernel> result = shrunk(outline, **site)) return *result;
  } else {
    // Sinking may have made a tmp for each of several loops.
    Kernel result = for_each_tmp(Outline(*sunk), [&](const Outline& current, Name tmp) -> Result<Kernel> {
      const bool is_ours = tmp == buffer || !outline.declares(tmp);
      return is_ours ? shrunk(current, **current.temporary(tmp)).value_or(current.kernel())
                     : current.kernel();
    });
    if (result != *sunk) return result;
  }
  return unsupported(fmt::format("every cell of {} may be live at once, for all that can be proved", buffer),
                     "fuse its producer and its consumer, or use compute_at");
}

struct Compress {
  static constexpr StepInfo info{
      "compress", "Shrinks a tmp to the cells that are live at once, down to a rolling window.", 12};

  Name buffer;

  Fields fields() { return {{"", "B", Meaning::Tmp, &buffer}}; }

  [[nodiscard]] Result<Kernel> match(const Outline& outline) const { return compressed(outline, buffer); }
  static Kernel apply(const Outline&, const Kernel& result) { return result; }
};

struct CompressAll : WholeKernel {
  static constexpr StepInfo info{"compress_all", "Compresses every tmp that allows it.", 6};

  static Kernel apply(const Outline& outline, std::monostate) { return for_each_tmp(outline, compressed); }
};

}  // namespace

StepKind compress_step() { return define<Compress>(); }
StepKind compress_all_step() { return define<CompressAll>(); }

}  // namespace nestsmith
