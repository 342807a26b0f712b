#pragma once

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// Checks scopes, unique names, types, ranks, roles and limits. Throws Error at the first statement that is
// wrong.
void verify(const Kernel& kernel);

// Parts of that check, for callers that can say better where the mistake is.
void verify_sizes(const KernelData& kernel);
void verify_sizes_only(const KernelData& kernel, const Expr& expr, std::string_view what);
void verify_name(Name name);
// Of sizes, of functions, of one function's parameters, or of the terms of one sum.
void verify_list_length(size_t length, std::string_view what);
void verify_rank(const Buffer& buffer);
void verify_vector_width(int64_t lanes);

}  // namespace nestsmith
