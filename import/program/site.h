#pragma once

#include <map>

#include "ports.h"

namespace nestsmith::c_import {

// `fixed` has the ports that became constants.
CallSite call_site_of(const Unit& unit, const Selection& selection, std::span<const Port> ports,
                      const std::map<Name, int64_t>& fixed);

}  // namespace nestsmith::c_import
