// Equalities go by Euclid's algorithm, which is exact. Inequalities go by Fourier-Motzkin elimination, with
// each row tightened to its integer points; a contradiction there proves the system empty. Otherwise the
// variables get values in reverse order, with some backtracking, since a real projection can hold points that
// no integers reach.

#include <nestsmith/ir/analysis/solver.h>
#include <nestsmith/ir/arithmetic.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace nestsmith {
namespace {

constexpr int most_variables = 64;
constexpr size_t most_rows = 300;
constexpr int value_budget = 400;
constexpr int64_t values_per_variable = 17;
// Leaves room to negate any number and to add a few.
constexpr int64_t largest_number = int64_t{1} << 60;

template <class Visit>
void for_each_bit(uint64_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

class Elimination {
 public:
  Solution solve(Conjunction parts, int variables) {
    reset(variables);
    for (const Formula* part : parts) {
      for (const Affine& constraint : part->zero) add_equality(row_of(constraint));
      for (const Affine& constraint : part->nonnegative) add_inequality(row_of(constraint));
    }
    while (state_ == State::Open && !(equalities_.empty() && rows_.empty())) {
      if (equalities_.empty()) {
        project(cheapest_variable());
      } else {
        eliminate_equality();
      }
    }
    if (state_ == State::Open) {
      add_free_variables();
      point_.assign(variables, 0);
      if (assign(steps_.size())) return {Solution::Kind::Found, point_, rows_made_};
    }
    return {state_ == State::GaveUp ? Solution::Kind::Unknown : Solution::Kind::Empty, {}, rows_made_};
  }

 private:
  enum class State : uint8_t { Open, Contradiction, GaveUp };

  // Only the factors whose bits are set are stored.
  struct Row {
    uint64_t positive = 0;
    uint64_t negative = 0;
    int64_t constant = 0;
    size_t start = 0;

    [[nodiscard]] uint64_t used() const { return positive | negative; }
    [[nodiscard]] bool uses(int variable) const { return ((used() >> variable) & 1U) != 0; }
  };

  // How to give a variable its value once the later ones have theirs: within some rows, or as one row's
  // value.
  struct Step {
    int variable;
    size_t first_row;
    size_t rows;
    bool is_definition;
  };

  void reset(int variables) {
    variables_ = variables;
    state_ = State::Open;
    budget_ = value_budget;
    used_numbers_ = 0;
    rows_made_ = 0;
    for (auto* list : {&equalities_, &rows_, &recorded_}) list->clear();
    steps_.clear();
  }

  void stop(State reason) {
    if (state_ == State::Open) state_ = reason;
  }

  [[nodiscard]] int64_t factor(const Row& row, int variable) const {
    return row.uses(variable) ? numbers_[row.start + variable] : 0;
  }

  Row new_row(__int128_t constant) {
    const Row row{0, 0, fitted(constant), used_numbers_};
    used_numbers_ += variables_;
    ++rows_made_;
    if (numbers_.size() < used_numbers_) numbers_.resize(2 * used_numbers_);
    return row;
  }

  int64_t fitted(__int128_t value) {
    if (value <= largest_number && value >= -largest_number) return static_cast<int64_t>(value);
    stop(State::GaveUp);
    return 0;
  }

  void set_factor(Row& row, int variable, __int128_t value) {
    const int64_t number = fitted(value);
    numbers_[row.start + variable] = number;
    row.positive |= static_cast<uint64_t>(number > 0) << variable;
    row.negative |= static_cast<uint64_t>(number < 0) << variable;
  }

  Row row_of(const Affine& constraint) {
    Row row = new_row(constraint.constant);
    for (const Affine::Entry& entry : constraint.entries) set_factor(row, entry.variable, entry.factor);
    return row;
  }

  Row combine(const Row& a, __int128_t times_a, const Row& b, __int128_t times_b) {
    Row row = new_row(a.constant * times_a + b.constant * times_b);
    for_each_bit(a.used() | b.used(),
                 [&](int v) { set_factor(row, v, factor(a, v) * times_a + factor(b, v) * times_b); });
    return row;
  }

  // Divides out the factors' common divisor, and says whether the constant had to be rounded down.
  bool tighten(Row& row) {
    int64_t divisor = 0;
    for (uint64_t bits = row.used(); bits != 0; bits &= bits - 1) {
      const int64_t number = numbers_[row.start + std::countr_zero(bits)];
      if (number == 1 || number == -1) return false;
      divisor = std::gcd(divisor, number);
    }
    if (divisor <= 1) return false;
    for_each_bit(row.used(), [&](int v) { numbers_[row.start + v] /= divisor; });
    const bool rounded = row.constant % divisor != 0;
    row.constant = floor_div(row.constant, divisor);
    return rounded;
  }

  void add_equality(Row row) {
    if (row.used() == 0 ? row.constant != 0 : tighten(row)) stop(State::Contradiction);
    if (row.used() != 0) equalities_.push_back(row);
  }

  [[nodiscard]] bool proportional(const Row& a, const Row& b, int64_t sign) const {
    bool same = true;
    for_each_bit(a.used(), [&](int v) { same &= numbers_[a.start + v] == sign * numbers_[b.start + v]; });
    return same;
  }

  void add_inequality(Row row) {
    if (row.used() == 0) {
      if (row.constant < 0) stop(State::Contradiction);
      return;
    }
    tighten(row);
    Row* parallel = nullptr;
    for (Row& other : rows_) {
      if (other.used() != row.used()) continue;
      if (other.positive == row.positive && proportional(row, other, 1)) {
        if (other.constant <= row.constant) return;
        parallel = &other;
      } else if (other.positive == row.negative && proportional(row, other, -1)) {
        if (row.constant + other.constant < 0) stop(State::Contradiction);
        if (row.constant + other.constant == 0) equalities_.push_back(row);
      }
    }
    if (parallel != nullptr) {
      *parallel = row;
    } else {
      rows_.push_back(row);
    }
    if (rows_.size() > most_rows) stop(State::GaveUp);
  }

  // Moves the rows that use a variable out of a list, and into `taken_`.
  void take(std::vector<Row>& rows, int variable) {
    taken_.clear();
    std::erase_if(rows, [&](const Row& row) {
      if (row.uses(variable)) taken_.push_back(row);
      return row.uses(variable);
    });
  }

  // With a factor of one, the variable goes. Otherwise a change of variable leaves the equality with smaller
  // factors.
  void eliminate_equality() {
    const Row equality = equalities_.back();
    int variable = std::countr_zero(equality.used());
    for_each_bit(equality.used(), [&](int v) {
      if (std::abs(factor(equality, v)) <= std::abs(factor(equality, variable))) variable = v;
    });
    const int64_t pivot = factor(equality, variable);
    const bool unit = std::abs(pivot) == 1;

    // The old value of the variable is its new value plus `change`.
    Row change = new_row(-floor_div(equality.constant, pivot));
    for_each_bit(equality.used(), [&](int v) {
      if (v != variable || unit) set_factor(change, v, -floor_div(factor(equality, v), pivot));
    });
    steps_.push_back({variable, recorded_.size(), 1, true});
    recorded_.push_back(change);

    take(equalities_, variable);
    for (const Row& row : taken_) add_equality(combine(row, 1, change, factor(row, variable)));
    take(rows_, variable);
    for (const Row& row : taken_) add_inequality(combine(row, 1, change, factor(row, variable)));
  }

  // Few new rows are best, and a projection is exact if all the factors on one side are one.
  [[nodiscard]] int cheapest_variable() const {
    std::array<std::array<int, 2>, most_variables> counts;
    std::fill_n(counts.begin(), variables_, std::array{0, 0});
    std::array<uint64_t, 2> scaled{};
    uint64_t used = 0;
    for (const Row& row : rows_) {
      used |= row.used();
      for_each_bit(row.used(), [&](int v) {
        const int64_t number = numbers_[row.start + v];
        const size_t side = number < 0 ? 1 : 0;
        ++counts[v][side];
        scaled[side] |= static_cast<uint64_t>(std::abs(number) > 1) << v;
      });
    }
    int best = 0;
    int lowest = std::numeric_limits<int>::max();
    for_each_bit(used, [&](int v) {
      const bool inexact = (((scaled[0] & scaled[1]) >> v) & 1U) != 0;
      const int cost = counts[v][0] * counts[v][1] + (inexact ? 100 : 0);
      if (cost <= lowest) std::tie(best, lowest) = std::pair(v, cost);
    });
    return best;
  }

  void project(int variable) {
    take(rows_, variable);
    steps_.push_back({variable, recorded_.size(), taken_.size(), false});
    recorded_.insert(recorded_.end(), taken_.begin(), taken_.end());
    for (const Row& lower : taken_) {
      if (factor(lower, variable) < 0) continue;
      for (const Row& upper : taken_) {
        if (factor(upper, variable) > 0 || state_ != State::Open) continue;
        add_inequality(combine(lower, -factor(upper, variable), upper, factor(lower, variable)));
      }
    }
  }

  // A variable can leave the rows along with another, and its value still matters to that one.
  void add_free_variables() {
    uint64_t free = 0;
    for (const Step& step : steps_) {
      for (const Row& row : std::span(recorded_).subspan(step.first_row, step.rows)) free |= row.used();
      if (!step.is_definition || recorded_[step.first_row].uses(step.variable)) {
        free &= ~(uint64_t{1} << step.variable);
      } else {
        free |= uint64_t{1} << step.variable;
      }
    }
    for_each_bit(free, [&](int variable) { steps_.push_back({variable, 0, 0, false}); });
  }

  int64_t value_of(const Row& row) {
    __int128_t total = row.constant;
    for_each_bit(row.used(), [&](int v) { total += __int128_t{numbers_[row.start + v]} * point_[v]; });
    return fitted(total);
  }

  // Gives values to the variables of the first `count` steps. A search that left nothing out proves the
  // system empty; one that did has given up.
  bool assign(size_t count) {
    if (count == 0) return true;
    const Step& step = steps_[count - 1];
    int64_t& value = point_[step.variable];
    const int64_t before = value;
    const bool was_open = state_ == State::Open;
    state_ = State::Open;
    const auto [lo, hi] = candidates(step);
    const bool overflowed = state_ != State::Open;
    if (!was_open) state_ = State::GaveUp;

    const int64_t first = lo > hi ? lo : std::clamp<int64_t>(0, lo, hi);
    int64_t tried = 0;
    for (int64_t offset = 0; !overflowed && tried <= hi - lo; offset = offset > 0 ? -offset : 1 - offset) {
      if (first + offset < lo || first + offset > hi) continue;
      if (tried > 0) --budget_;
      ++tried;
      if (tried > 1 && (budget_ < 0 || tried > values_per_variable)) {
        stop(State::GaveUp);
        break;
      }
      value = first + offset;
      if (assign(count - 1)) return true;
    }
    value = before;
    return false;
  }

  std::pair<int64_t, int64_t> candidates(const Step& step) {
    if (step.is_definition) {
      const int64_t value = fitted(__int128_t{point_[step.variable]} + value_of(recorded_[step.first_row]));
      return {value, value};
    }
    int64_t lo = -2 * largest_number;
    int64_t hi = 2 * largest_number;
    for (const Row& row : std::span(recorded_).subspan(step.first_row, step.rows)) {
      const int64_t scale = factor(row, step.variable);
      const int64_t rest = value_of(row);
      const int64_t bound = std::abs(scale) == 1 ? rest : floor_div(rest, std::abs(scale));
      if (scale > 0) {
        lo = std::max(lo, -bound);
      } else {
        hi = std::min(hi, bound);
      }
    }
    return {lo, hi};
  }

  int variables_ = 0;
  State state_ = State::Open;
  int budget_ = 0;
  int64_t rows_made_ = 0;
  std::vector<int64_t> numbers_;
  size_t used_numbers_ = 0;
  std::vector<Row> equalities_;
  std::vector<Row> rows_;
  std::vector<Row> taken_;
  std::vector<Row> recorded_;
  std::vector<Step> steps_;
  std::vector<int64_t> point_;
};

}  // namespace

Solution solve_by_elimination(Conjunction parts, int variables) {
  if (variables > most_variables) return {};
  static thread_local Elimination elimination;  // keeps its memory from one query to the next
  return elimination.solve(parts, variables);
}

}  // namespace nestsmith
