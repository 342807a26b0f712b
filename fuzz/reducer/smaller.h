#pragma once
// The valid kernels that are one edit smaller than a kernel. They need not compute what it does, and may
// fault when they run.

#include <nestsmith/ir/kernel.h>

namespace nestsmith::fuzz {

// Every edit lowers this, so shrinking ends.
struct Complexity {
  int64_t lines = 0;  // as printed
  int64_t nodes = 0;  // weighted
  double detail = 0;  // how large its numbers are, and how unusual its types and operators

  static Complexity of(const Kernel& kernel);
  auto operator<=>(const Complexity&) const = default;
};

// From the edits that gain the most to those that gain the least.
enum class EditFamily : uint8_t { Statements, Sizes, Control, Declarations, Buffers, Expressions, Leftovers };

inline constexpr std::array edit_families = {
    EditFamily::Statements, EditFamily::Sizes,       EditFamily::Control,  EditFamily::Declarations,
    EditFamily::Buffers,    EditFamily::Expressions, EditFamily::Leftovers};

// Each kernel is built when it is asked for. A copy costs a pointer.
class SmallerKernels {
 public:
  explicit SmallerKernels(const Kernel& kernel, std::span<const EditFamily> families = edit_families);

  [[nodiscard]] size_t edits() const;
  // Nothing if that edit gives a kernel that is invalid, or no smaller. Several may give the same one.
  [[nodiscard]] std::optional<Kernel> after(size_t edit) const;
  // Each kernel in turn, and then nothing.
  std::optional<Kernel> next();

 private:
  struct Listing;
  std::shared_ptr<const Listing> listing_;
  size_t position_ = 0;
};

}  // namespace nestsmith::fuzz
