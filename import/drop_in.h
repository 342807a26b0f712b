#pragma once
// A C file whose imported code is replaced by a kernel, wherever that gives the same result.

#include <nestsmith/backends/native/isa.h>
#include <nestsmith/import/call_site.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith {

// The whole of `file`, in which the code that was imported first tries the history's last kernel. The
// original loops run unless the sizes are allowed, the assumptions hold and no argument that is written
// overlaps another. The history starts from the imported kernel. Throws Error if drop_in_obstacle() gives
// one.
std::string emit_drop_in(const Source& file, const CallSite& site, const History& history,
                         std::optional<Isa> isa = {});

// Why there can be no drop-in, or nothing.
std::string drop_in_obstacle(const Source& file, const CallSite& site);

// Declares the original function. Throws Error if that is static.
std::string emit_drop_in_header(const CallSite& site);

}  // namespace nestsmith
