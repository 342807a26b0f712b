#include <nestsmith/ir/name_map.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/transforms/rewrite/branch_profile.h>
#include <nestsmith/transforms/rewrite/evaluator.h>

#include <algorithm>

namespace nestsmith {
namespace {

constexpr int sampled_paths = 96;
constexpr int fewest_visits = 8;
constexpr int64_t operations_per_path = 4000;

Scalar typical_cell(Type type, Random random) {
  constexpr int64_t steps = 1000000;
  if (is_float(type))
    return convert(Scalar::of(static_cast<double>(random.between(-steps, steps)) / steps), Type::F64, type);
  const Interval range = is_narrow(type) ? Interval::of(type) : Interval{-100, 100};
  return Scalar::of(random.between(range.lo, range.hi));
}

class PathSampler {
 public:
  struct Count {
    int visits = 0;
    int taken = 0;
  };

  explicit PathSampler(const Outline& outline) : outline_(outline), counts_(outline.sites().size()) {
    for (const Size& size : outline.kernel()->sizes) values_[size.name] = Scalar::of(size.value);
    for (const Buffer& argument : outline.kernel()->arguments) types_[argument.name] = argument.type;
    for (const Site& site : outline.sites()) {
      if (site.is<Buffer>()) types_[site.buffer().name] = site.buffer().type;
      if (site.is<If>()) last_branch_ = &site;
    }
    for (int path = 0; path < sampled_paths && last_branch_ != nullptr; ++path) {
      path_ = Random(path);
      scalars_ = {};
      evaluator_.emplace(*outline.kernel(), operations_per_path,
                         [this](const Expr& leaf) { return value_of(leaf); });
      follow(outline.sites().data());
    }
  }

  [[nodiscard]] std::span<const Count> counts() const { return counts_; }

 private:
  // From this statement to the end of its block.
  void follow(const Site* site) {
    for (; site != nullptr && site <= last_branch_; site = site->next()) {
      if (const auto* let = site->stmt->as<Let>()) {
        const std::optional<Scalar> value = evaluator_->value_of(let->value);
        values_[let->name] = value;
      } else if (site->is<Store>()) {
        follow_store(site->store());
      } else if (site->descendants > 0) {
        site->is<Loop>() ? follow_loop(*site) : follow_branch(*site, counts_[site - outline_.sites().data()]);
      }
    }
  }

  // Only scalars keep what is stored. In an array, a load would seldom be of the one cell that a path writes.
  void follow_store(const Store& store) {
    if (!store.indices.empty()) return;
    const Expr cell = load(store.buffer, store.value.type());
    const std::optional<Scalar> value = evaluator_->value_of(stored_value(store, cell));
    scalars_[store.buffer] =
        value ? std::optional(convert(*value, cell.type(), types_[store.buffer])) : std::nullopt;
  }

  void follow_loop(const Site& site) {
    const std::optional<Scalar> lo = evaluator_->value_of(site.loop().lo);
    const std::optional<Scalar> hi = evaluator_->value_of(site.loop().hi);
    if (!lo || !hi || lo->as<int64_t>() >= hi->as<int64_t>()) return;
    values_[site.loop().var] = Scalar::of(path_.between(lo->as<int64_t>(), hi->as<int64_t>() - 1));
    follow(&site + 1);
  }

  void follow_branch(const Site& site, Count& count) {
    const If& branch = *site.stmt->as<If>();
    const std::optional<Scalar> test = evaluator_->value_of(branch.condition);
    if (!test) return;
    ++count.visits;
    count.taken += test->bits != 0 ? 1 : 0;
    const Block* arm = test->bits != 0 ? &branch.then_body : &branch.else_body;
    const auto first = std::ranges::find(site.inside(), arm, &Site::block);
    if (first != site.inside().end()) follow(&*first);
  }

  // On one path, a cell always has the same value.
  std::optional<Scalar> value_of(const Expr& leaf) {
    if (const auto* var = leaf.as<Var>()) return values_[var->name];
    const Load& read = *leaf.as<Load>();
    if (const auto* stored = scalars_.find(read.buffer); stored != nullptr && *stored) return *stored;
    uint64_t cell = read.buffer.hash();
    for (const Expr& index : read.indices)
      cell = hash_combine(cell, evaluator_->value_of(index).value_or(Scalar()).bits);
    return typical_cell(types_[read.buffer], path_.stream(cell));
  }

  const Outline& outline_;
  std::vector<Count> counts_;
  const Site* last_branch_ = nullptr;
  NameMap<std::optional<Scalar>> values_;
  NameMap<std::optional<Scalar>> scalars_;
  NameMap<Type> types_;
  Random path_{0};
  std::optional<Evaluator> evaluator_;
};

}  // namespace

std::vector<std::optional<double>> branch_profile(const Outline& outline) {
  const PathSampler sampler(outline);
  std::vector<std::optional<double>> shares;
  for (const auto [visits, taken] : sampler.counts())
    shares.push_back(visits >= fewest_visits ? std::optional(static_cast<double>(taken) / visits)
                                             : std::nullopt);
  return shares;
}

}  // namespace nestsmith
