#include <nestsmith/tune/choices.h>

#include <algorithm>
#include <cmath>

namespace nestsmith::tuning {
namespace {

constexpr double unusual = 0.4;
// Decisions on less of the work than this make no shape of their own.
constexpr double least_shaping_stake = 0.1;

template <class Item, class Weigh>
const Item& drawn(const std::vector<Item>& items, Random& random, const Weigh& weigh) {
  double total = 0;
  for (const Item& item : items) total += weigh(item);
  double left = total * std::ldexp(static_cast<double>(random.next()), -64);
  for (const Item& item : items) {
    left -= weigh(item);
    if (left < 0) return item;
  }
  return items.back();
}

Options yes_or_no(bool usual) { return {{usual ? 1 : 0}, {usual ? 0 : 1, unusual}}; }

}  // namespace

Options around(int64_t usual, std::initializer_list<int64_t> values, double none) {
  Options options = {{usual}};
  for (const int64_t value : values) {
    if (value == usual) continue;
    const double ratio =
        static_cast<double>(std::min(value, usual)) / static_cast<double>(std::max(value, usual));
    options.push_back({value, value == 0 ? none : usual == 0 ? none / 2 : 0.6 * std::sqrt(ratio)});
  }
  return options;
}

int64_t Choices::pick(const std::string& key, Options options, double stake) {
  auto chosen = std::ranges::max_element(options, {}, &Option::weight);
  for (const auto* answers : {&wanted_, &made_}) {
    const auto answer = answers->find(key);
    if (answer == answers->end()) continue;
    if (const auto found = std::ranges::find(options, answer->second, &Option::value); found != options.end())
      chosen = found;
  }
  const int64_t value = chosen->value;
  options.erase(chosen);
  if (made_.emplace(key, value).second && !options.empty())
    decisions_.push_back({key, std::move(options), stake});
  return value;
}

bool Choices::flip(const std::string& key, bool usual, double stake) {
  return pick(key, yes_or_no(usual), stake) != 0;
}

int64_t Choices::pick_shape(const std::string& key, Options options, double stake) {
  const bool is_new = !made_.contains(key);
  const int64_t value = pick(key, std::move(options), stake);
  if (is_new && stake >= least_shaping_stake) shape_ = hash_combine(shape_, value);
  return value;
}

bool Choices::flip_shape(const std::string& key, bool usual, double stake) {
  return pick_shape(key, yes_or_no(usual), stake) != 0;
}

Choices Choices::repeated() const {
  Choices next;
  next.wanted_ = wanted_;
  return next;
}

// Decisions that were left to their defaults stay so, and thus follow the ones that change.
Choices Choices::mutated(Random& random, int count) const {
  Choices next = repeated();
  for (int change = 0; change < count && !decisions_.empty(); ++change) {
    const Decision& decision = drawn(decisions_, random, [](const Decision& d) {
      double weight = 0;
      for (const Option& option : d.others) weight += option.weight;
      return std::sqrt(d.stake * weight);
    });
    next.wanted_[decision.key] =
        drawn(decision.others, random, [](const Option& option) { return option.weight; }).value;
  }
  return next;
}

uint64_t Choices::hash() const {
  uint64_t hash = 0;
  for (const auto& [key, value] : wanted_)
    hash = hash_combine(hash_combine(hash, std::hash<std::string>()(key)), value);
  return hash;
}

}  // namespace nestsmith::tuning
