#pragma once
// The decisions that make one schedule. Each has a key, so that changing one leaves the others as they were.

#include <nestsmith/ir/random.h>

#include <map>
#include <string>
#include <vector>

namespace nestsmith::tuning {

struct Option {
  int64_t value;
  double weight = 1;  // how promising it is; the heaviest is the default
};

using Options = std::vector<Option>;

// The values, of which those nearest to `usual` weigh most. Zero stands for "none", and weighs `none`.
Options around(int64_t usual, std::initializer_list<int64_t> values, double none = 0.3);

class Choices {
 public:
  // The same answer each time for one key, if the options allow. `stake` is the share of the work concerned.
  int64_t pick(const std::string& key, Options options, double stake = 1);
  bool flip(const std::string& key, bool usual, double stake = 1);

  // As pick(), for a decision after which the sizes and factors that were best may no longer be.
  int64_t pick_shape(const std::string& key, Options options, double stake = 1);
  bool flip_shape(const std::string& key, bool usual, double stake = 1);
  // Equal for schedules that differ only in sizes and factors.
  [[nodiscard]] uint64_t shape() const { return shape_; }

  // For another schedule, with `count` of this one's decisions changed.
  [[nodiscard]] Choices mutated(Random& random, int count) const;
  // For this schedule on another kernel.
  [[nodiscard]] Choices repeated() const;
  [[nodiscard]] uint64_t hash() const;

 private:
  struct Decision {
    std::string key;
    Options others;
    double stake;
  };

  std::map<std::string, int64_t> wanted_;
  std::map<std::string, int64_t> made_;
  std::vector<Decision> decisions_;
  uint64_t shape_ = 0;
};

}  // namespace nestsmith::tuning
