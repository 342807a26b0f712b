#pragma once
// Where an imported kernel can be called in place of the C that it came from.

#include <nestsmith/ir/name.h>

#include <optional>
#include <vector>

namespace nestsmith {

struct CallSite {
  enum class Kind : uint8_t { Function, Loop, Scop };

  // A variable of the C code that the kernel has as a size, an argument or a constant.
  struct Link {
    enum class Kind : uint8_t {
      Number,  // handed in by value
      Scalar,  // by address, since it is written, or a pointer might lead to it
      Array,
      Rows,  // an array of pointers to rows
      Result,
    };

    Name name;  // in the kernel
    std::string variable;
    Kind kind = Kind::Number;
    int cell_bytes = 0;
    std::optional<int64_t> fixed;  // the constant that the kernel has in its place
  };

  // Why there is no such place. If this is not empty, the rest means nothing.
  std::string obstacle = "the kernel was not imported from C";
  Kind kind = Kind::Function;
  std::string function;
  // Offsets in the file: of the function's opening brace, of the `for`, or of the two pragmas.
  uint32_t start = 0;
  uint32_t end = 0;
  std::string prototype;  // with no typedef in it; empty if the function is static
  std::vector<Link> links;
  std::vector<std::string> defines;  // from -D
};

}  // namespace nestsmith
