#pragma once
// Reads a kernel from a C file, by running the program nestsmith-import.

#include <nestsmith/import/call_site.h>
#include <nestsmith/ir/kernel.h>

namespace nestsmith {

struct ImportOptions {
  std::string function;  // may be empty if the file has one candidate
  uint32_t loop_line = 0;
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;  // NAME or NAME=TEXT
  std::vector<std::string> extents;  // x=n, or for row pointers x=m,n
  std::vector<std::string> fixed;    // incx=-1: an integer parameter becomes that constant
  // An integer parameter that is named here is a size, whatever it is used for. The other sizes get values
  // that suit these.
  std::vector<Size> sizes;
  // Cuts large arrays of fixed dimensions to the part that the sizes reach, so that small sizes are cheap.
  bool trims_arrays = false;
};

struct ImportedKernel {
  Source source;  // the C file, which the places of the kernel's statements point into
  Kernel kernel;
  std::vector<std::string> notes;  // what was taken for granted, a line each
  // The arguments that have constant initializers, as a JSON object for read_inputs(). Empty if none has.
  std::string initial_values;
  CallSite call_site;  // for emit_drop_in()
};

bool is_c_file(std::string_view path);

// Throws Error, which names the line and the construct, if the code cannot be imported with its meaning.
ImportedKernel import_c(const std::string& path, const ImportOptions& options = {});

// The program prints the kernel's text, and then the rest as comments that open with these.
namespace import_lines {
inline constexpr std::string_view note = "# note: ";
inline constexpr std::string_view initial_values = "# inputs: ";
inline constexpr std::string_view places = "# places: ";  // line and column of each statement, in print order
inline constexpr std::string_view site = "# site: ";      // the fields of a CallSite, with its strings quoted
inline constexpr std::string_view link = "# link: ";      // the same for each of its links
}  // namespace import_lines

}  // namespace nestsmith
