// Looks at all the calls of each function. A parameter that always gets one constant becomes that constant,
// and one that is not used goes. Then it marks the functions that are `movable`.

#include <nestsmith/ir/name_map.h>
#include <nestsmith/transforms/passes/pass_steps.h>
#include <nestsmith/transforms/rewrite/functions.h>

namespace nestsmith {
namespace {

class ParameterPruning {
 public:
  explicit ParameterPruning(const KernelData& kernel) {
    for (const Function& function : kernel.functions) {
      for (const Parameter& parameter : function.parameters)
        fates_[function.name].push_back({.used = mentions(function.body, parameter.name)});
    }
    for_each_call(kernel.body, [&](const Call& call) { note(call, nullptr); });
    for (const Function& caller : kernel.functions)
      for_each_call(caller.body, [&](const Call& call) { note(call, &caller); });
  }

  // False if there was nothing to prune.
  bool prune(KernelData& kernel) {
    bool pruned = false;
    for (Function& function : kernel.functions) {
      std::vector<Binding> constants;
      std::vector<Parameter> kept;
      for (size_t i = 0; i < function.parameters.size(); ++i) {
        const Fate& fate = fates_[function.name][i];
        if (fate.stays()) kept.push_back(function.parameters[i]);
        if (!fate.stays() && fate.used) constants.push_back({function.parameters[i].name, fate.literal});
      }
      pruned |= kept.size() < function.parameters.size();
      function.parameters = std::move(kept);
      function.body = substitute(in(function.body), constants);
    }
    if (pruned) kernel.body = map_exprs(kernel.body, [&](const Expr& expr) { return in(expr); });
    return pruned;
  }

 private:
  struct Fate {
    bool used = true;
    Expr literal;
    bool varies = false;

    [[nodiscard]] bool stays() const { return used && (varies || !literal); }
  };

  void note(const Call& call, const Function* caller) {
    for (size_t i = 0; i < call.args.size(); ++i) {
      const Expr& arg = call.args[i];
      const bool is_passed_on = caller != nullptr && caller->name == call.function &&
                                arg == variable(caller->parameters[i].name, arg.type());
      if (is_passed_on) continue;
      Fate& fate = fates_[call.function][i];
      fate.varies |= arg.as<Const>() == nullptr || (fate.literal && fate.literal != arg);
      fate.literal = arg;
    }
  }

  Expr in(const Expr& expr) {
    if (!expr->has_call) return expr;
    Expr mapped = map_children(expr, [&](const Expr& child) { return in(child); });
    const auto* callee = mapped.as<Call>();
    if (callee == nullptr) return mapped;
    Exprs args;
    for (size_t i = 0; i < callee->args.size(); ++i) {
      if (fates_[callee->function][i].stays()) args.push_back(callee->args[i]);
    }
    return args.size() == callee->args.size() ? mapped : call(callee->function, expr.type(), std::move(args));
  }

  NameMap<std::vector<Fate>> fates_;
};

enum class Progress : uint8_t { None, Down, Up, TowardZero };

Progress progress_of(const Expr& arg, const Expr& parameter) {
  if (!is_integer(arg.type())) return Progress::None;
  const auto by = [](int64_t step) {
    return step > 0 ? Progress::Up : step < 0 ? Progress::Down : Progress::None;
  };
  if (arg.as<Linear>() != nullptr) return by((arg - parameter).as_int().value_or(0));
  const auto* apply = arg.as<Apply>();
  if (apply == nullptr || apply->args.size() != 2) return Progress::None;
  if (apply->op == Op::Mod && apply->args[1] == parameter) return Progress::TowardZero;
  const int64_t number = apply->args[0] == parameter ? apply->args[1].as_int().value_or(0) : 0;
  switch (apply->op) {
    case Op::Add: return by(number);
    case Op::Sub: return number > 0 ? Progress::Down : Progress::None;
    case Op::Div: return number > 1 ? Progress::Down : Progress::None;
    case Op::Shr:
    case Op::UShr: return number > 0 ? Progress::Down : Progress::None;
    default: return Progress::None;
  }
}

// Does every call of the function to itself take one parameter a step in the same direction?
bool counts_a_parameter(const Function& function) {
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const Expr parameter = variable(function.parameters[i].name, function.parameters[i].type);
    std::optional<Progress> shared;
    for_each_call(function.body, [&](const Call& call) {
      if (call.function != function.name) return;
      const Progress progress = progress_of(call.args[i], parameter);
      shared = shared.value_or(progress) == progress ? progress : Progress::None;
    });
    if (shared != Progress::None) return true;
  }
  return false;
}

// A function that reaches recursion may still nest too deeply, so passes never make a call of one that the
// kernel would not have made.
bool is_movable(const KernelData& kernel, const Function& function) {
  bool recurses = false;
  bool others_are_movable = true;
  for_each_call(function.body, [&](const Call& call) {
    recurses |= call.function == function.name;
    others_are_movable &= call.function == function.name || kernel.function(call.function)->movable;
  });
  return others_are_movable && (!recurses || counts_a_parameter(function));
}

struct InterproceduralAnalysis : WholeKernel {
  static constexpr StepInfo info{
      "interprocedural_analysis",
      "Propagates constant arguments, and marks the functions whose calls may move.", 3};

  static Kernel apply(const Outline& outline, std::monostate) {
    // Each round goes one call further.
    constexpr int most_rounds = 16;
    KernelData data = *outline.kernel();
    for (int round = 0; round < most_rounds && ParameterPruning(data).prune(data); ++round) {
    }
    bool found_more = true;
    for (int round = 0; round < most_rounds && std::exchange(found_more, false); ++round) {
      for (Function& function : data.functions) {
        if (!function.movable && is_movable(data, function)) function.movable = found_more = true;
      }
    }
    return Kernel(std::move(data));
  }
};

}  // namespace

StepKind interprocedural_analysis_step() { return define<InterproceduralAnalysis>(); }

}  // namespace nestsmith
