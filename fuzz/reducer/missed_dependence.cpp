#include <nestsmith/fuzz/reducer/access_log.h>
#include <nestsmith/fuzz/reducer/missed_dependence.h>
#include <nestsmith/ir/analysis/dependence.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/outline.h>

namespace nestsmith::fuzz {
namespace {

constexpr int most_pairs = 300;

Scalar updated(Op op, Type element, Scalar cell, Scalar value) {
  const Type type = loaded(element);
  const bool value_first = op == Op::Min || op == Op::Max;
  return convert(value_first ? evaluate(op, type, value, cell) : evaluate(op, type, cell, value), type,
                 element);
}

bool commute_on_samples(Op a, Op b, Type element) {
  const auto samples = std::to_array<double>({-70000, -200, -7, -2, 0.1, 3, 5, 100, 257, 70000, 1e17});
  const auto as = [](double number, Type type) {
    return convert(convert(Scalar::of(number), Type::F64, loaded(type)), loaded(type), type);
  };
  for (const double start : samples) {
    for (const double first : samples) {
      for (const double second : samples) {
        const Scalar cell = as(start, element);
        const Scalar x = as(first, loaded(element));
        const Scalar y = as(second, loaded(element));
        if (updated(b, element, updated(a, element, cell, x), y) !=
            updated(a, element, updated(b, element, cell, y), x))
          return false;
      }
    }
  }
  return true;
}

class DependenceTester {
 public:
  explicit DependenceTester(const Witness& witness)
      : outline_(witness.kernel),
        sized_(witness.sized()),
        log_(log_accesses(sized_, witness.arguments(sized_))) {}

  [[nodiscard]] std::string first_miss() const {
    int pairs = 0;
    for (size_t gap = 1; gap < log_.size(); ++gap) {
      for (size_t at = 0; at + gap < log_.size() && pairs < most_pairs; ++at) {
        const LoggedAccess& first = log_[at];
        const LoggedAccess& second = log_[at + gap];
        if (first.buffer != second.buffer || first.cell != second.cell || !(first.writes || second.writes))
          continue;
        ++pairs;
        if (std::string id = miss_between(first, second); !id.empty()) return id;
      }
    }
    return "";
  }

 private:
  // A kernel at other sizes has the same nodes.
  static const Access* among(const Accesses& accesses, const LoggedAccess& real) {
    const auto found = std::ranges::find(accesses, real.indices, &Access::indices);
    return found != accesses.end() ? &*found : nullptr;
  }

  // The loops around both, up to the one that carries the dependence.
  static std::vector<Size> distances_between(const LoggedAccess& first, const LoggedAccess& second) {
    std::vector<Size> distances;
    for (size_t depth = 0; depth < std::min(first.iteration.size(), second.iteration.size()); ++depth) {
      if (first.iteration[depth].name != second.iteration[depth].name) break;
      distances.push_back(
          {first.iteration[depth].name, second.iteration[depth].value - first.iteration[depth].value});
    }
    return distances;
  }

  [[nodiscard]] std::string miss_between(const LoggedAccess& first, const LoggedAccess& second) const {
    const std::vector<Size> distances = distances_between(first, second);
    const auto carrier = std::ranges::find_if(distances, [](const Size& each) { return each.value != 0; });
    const Site* loop = carrier != distances.end() ? *outline_.loop(carrier->name) : nullptr;
    const Result<const Site*> tmp = outline_.temporary(first.buffer);
    if (tmp && loop != nullptr && loop->encloses(**tmp)) return "";  // each iteration has its own

    const Scope& region = loop != nullptr ? outline_.scope(*loop) : outline_.top_scope();
    const Accesses all = loop != nullptr ? dependent_accesses(loop->loop().body, region.inside(loop->loop()))
                                         : dependent_accesses(outline_.kernel()->body, region);
    const Access* a = among(all, first);
    const Access* b = among(all, second);
    if (a == nullptr || b == nullptr) return "dependence-accesses";

    if (a->scope.proves_unreachable() || b->scope.proves_unreachable()) return "prover";

    const Distances claimed(*a, *b, region);
    const auto is_contradicted = [&](const Size& real) {
      return claimed.along(real.name).value_or(real.value) != real.value;
    };
    if (!claimed.may_share_a_cell() || std::any_of(carrier, distances.end(), is_contradicted))
      return "dependence-distance";

    const Type element = a->scope.buffer(a->buffer)->type;
    const bool relaxed = outline_.kernel()->relaxed && is_float(element);
    if (a->update() && b->update() && !relaxed &&
        updates_commute(*a->update(), *b->update(), element, false) &&
        !commute_on_samples(*a->update(), *b->update(), element)) {
      return "dependence-reduction";
    }
    if (is_found(*a, *b, region, first, second)) return "";
    // The question was put to the same machinery as any proof.
    return sized_->sizes != outline_.kernel()->sizes ? "dependence-sizes" : "prover";
  }

  // Asks about these very iterations.
  [[nodiscard]] static bool is_found(const Access& a, const Access& b, const Scope& region,
                                     const LoggedAccess& first, const LoggedAccess& second) {
    const auto pinned = [&](const AccessPair& pair) {
      Formula formula = pair.in_program_order(region);
      for (const Size& index : first.iteration)
        formula.equal(pair.at_first(index.name), Affine::number(index.value));
      for (const Size& index : second.iteration)
        formula.equal(pair.at_second(index.name), Affine::number(index.value));
      return formula;
    };
    Reordering question = any_order_of(region, {});
    question.reverses = pinned;
    return find_conflict({a, b}, region, question).has_value();
  }

  Outline outline_;
  Kernel sized_;
  std::vector<LoggedAccess> log_;
};

}  // namespace

std::string missed_dependence(const Witness& witness) { return DependenceTester(witness).first_miss(); }

}  // namespace nestsmith::fuzz
