#pragma once
// A record of what the analyses have asserted. When a step goes wrong, testing each claim tells a fault in
// the step from one in the code that all steps share.

#include <nestsmith/ir/analysis/formula.h>
#include <nestsmith/ir/analysis/scope.h>

#include <utility>

namespace nestsmith {

// While one lives, it records the claims that are made on this thread.
class ClaimLog {
 public:
  // Of an expression whose range was asked for.
  struct Range {
    Scope scope;
    Expr expr;
  };
  struct Proof {
    Scope scope;
    Expr condition;
  };
  struct Simplification {
    Scope scope;
    Expr before, after;
    Overflow overflow;
  };
  // Its choices play no part.
  struct EmptySystem {
    Formula formula;
    int variables;
  };

  ClaimLog() : outer_(std::exchange(innermost, this)) {}
  ~ClaimLog() { innermost = outer_; }
  ClaimLog(const ClaimLog&) = delete;
  ClaimLog& operator=(const ClaimLog&) = delete;

  // Null if nothing records.
  static ClaimLog* current() { return innermost; }

  std::vector<Range> ranges;
  std::vector<Proof> proofs;
  std::vector<Simplification> simplifications;
  std::vector<EmptySystem> empty_systems;

 private:
  static inline thread_local ClaimLog* innermost = nullptr;
  ClaimLog* outer_;
};

}  // namespace nestsmith
