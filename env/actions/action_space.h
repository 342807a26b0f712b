#pragma once
// An action space numbers the changes that an agent may make to a kernel. The last action is always "stop".

#include <nestsmith/transforms/step.h>

namespace nestsmith {

// One byte for each action: 1 if it is allowed.
using ActionMask = std::vector<uint8_t>;

// A kernel within an episode, with what its action space has worked out about it. For one thread at a time.
class Position {
 public:
  virtual ~Position() = default;

  [[nodiscard]] virtual const Kernel& kernel() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Position> fork() const = 0;
  [[nodiscard]] virtual const ActionMask& mask() = 0;
  // The action, which is not "stop", as a line of a script; empty if the kernel has no such target.
  [[nodiscard]] virtual std::string step_text(int action) = 0;
  // Moves on by an action that is not "stop". One that the mask rules out is refused, and changes nothing.
  // Throws Error if the kernel would pass a limit of the language.
  virtual Result<Applied> take(int action) = 0;
};

struct ActionSpace {
  std::string_view name;
  std::vector<std::string> flags;  // a name for each action, whatever the kernel
  std::vector<std::string_view> descriptions;
  // Where an episode on that kernel starts.
  std::unique_ptr<Position> (*start)(const Kernel&);

  void add_stop();

  [[nodiscard]] int size() const { return static_cast<int>(flags.size()); }
  [[nodiscard]] int stop() const { return size() - 1; }

  // These throw Error for an action or a flag that the space does not have.
  void check(int64_t action) const;
  [[nodiscard]] int action_named(std::string_view flag) const;
  // Flags between semicolons. Commas and line ends read the same, and so do spaces between passes.
  [[nodiscard]] std::string to_string(std::span<const int> actions) const;
  [[nodiscard]] std::vector<int> from_string(std::string_view commandline) const;
  // Would from_string() succeed?
  [[nodiscard]] bool reads(std::string_view commandline) const;
};

// "PassOrder": the fifteen passes, from a kernel whose optional stages are off.
const ActionSpace& pass_order_space();
// "Schedule": loop steps with their arguments.
const ActionSpace& schedule_space();

// The reason given for a legal step that Schedule's mask leaves out.
inline constexpr std::string_view legal_but_not_offered =
    "the step is legal, but the mask does not offer it here";

std::span<const ActionSpace* const> action_spaces();

}  // namespace nestsmith
