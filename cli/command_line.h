#pragma once

#include "command.h"

namespace nestsmith::cli {

// Reads the arguments and runs the command that they name, or prints help. Throws Error for bad usage.
Exit dispatch(const Commands& commands, std::span<const char* const> arguments);

}  // namespace nestsmith::cli
