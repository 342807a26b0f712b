#include <fmt/format.h>
#include <nestsmith/backends/c/emit.h>
#include <nestsmith/backends/c/kernel_writer.h>
#include <nestsmith/ir/text/lexer.h>

namespace nestsmith {
namespace {

std::string c_function_name(const Kernel& kernel, const COptions& options) {
  if (options.function.empty()) {
    const std::string usual = kernel->name.str() + "_kernel";
    return c::is_reserved(usual) ? "v_" + usual : usual;
  }
  if (!is_identifier(options.function) || c::is_reserved(options.function))
    throw Error("'" + options.function + "' cannot be the name of a C function");
  return options.function;
}

}  // namespace

std::string emit_c(const Kernel& kernel, const COptions& options) {
  c::Prelude prelude(c::register_bytes(options.isa));
  const std::string text =
      c::write_kernel(prelude, kernel, c_function_name(kernel, options), c::Client::User).text;
  return fmt::format("{}\n\n{}{}", c::generated_mark, prelude.text(), text);
}

std::string emit_c_header(const Kernel& kernel, const COptions& options) {
  const std::string function = c_function_name(kernel, options);
  c::Prelude unused;
  return c::header_text(function, c::write_kernel(unused, kernel, function, c::Client::User).declaration);
}

// C++ has no `restrict`, and on a parameter it is no part of the function's type.
std::string c::header_text(const std::string& function, std::string declaration) {
  for (const std::string_view qualified : {"*restrict ", "[restrict "}) {
    for (size_t at = 0; (at = declaration.find(qualified, at)) != std::string::npos;)
      declaration.erase(at + 1, qualified.size() - 1);
  }
  return fmt::format(R"({2}

#ifndef NS_{0}_H
#define NS_{0}_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

{1};

#ifdef __cplusplus
}}
#endif

#endif
)",
                     function, declaration, generated_mark);
}

}  // namespace nestsmith
