#include "c_output.h"

#include <nestsmith/backends/c/emit.h>
#include <nestsmith/import/drop_in.h>
#include <nestsmith/ir/write_file.h>

#include <filesystem>

#include "output.h"

namespace nestsmith::cli {

void COutput::declare(Options& options) {
  options.flag("--standalone", standalone_, "For a C file, emit the kernel alone, and not a drop-in");
}

bool COutput::is_drop_in(const LoadedKernel& loaded) const {
  return !standalone_ && drop_in_obstacle(loaded.source, loaded.call_site).empty();
}

std::string COutput::source(const LoadedKernel& loaded, std::optional<Isa> isa) const {
  if (is_drop_in(loaded)) return emit_drop_in(loaded.source, loaded.call_site, loaded.history, isa);
  if (!standalone_ && is_c_file(loaded.source.name)) {
    tell(fmt::format("{}: note: this is a standalone function, and not a drop-in, since {}",
                     loaded.source.name, drop_in_obstacle(loaded.source, loaded.call_site)));
  }
  return emit_c(loaded.kernel(), {.isa = isa});
}

std::string COutput::header(const LoadedKernel& loaded) const {
  return is_drop_in(loaded) ? emit_drop_in_header(loaded.call_site) : emit_c_header(loaded.kernel());
}

void COutput::write_header_beside(const std::string& path, const LoadedKernel& loaded) const {
  if (!path.ends_with(".c") || (is_drop_in(loaded) && loaded.call_site.prototype.empty())) return;
  const std::string beside = std::filesystem::path(path).replace_extension(".h");
  std::error_code ignored;
  if (std::filesystem::exists(beside, ignored) && !Source::read(beside).text.starts_with(c::generated_mark))
    return tell(fmt::format("note: {} is left as it is, since Nestsmith did not write it", beside));
  write_file(beside, header(loaded));
}

void check_output_path(const std::string& path, const LoadedKernel& loaded) {
  std::error_code ignored;
  if (std::filesystem::equivalent(path, loaded.source.name, ignored))
    throw Error(fmt::format("will not overwrite {}, which the kernel was read from", path));
}

}  // namespace nestsmith::cli
