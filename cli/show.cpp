// `nestsmith show`: a kernel as text, or in another language.

#include <nestsmith/backends/halide/emit.h>
#include <nestsmith/backends/mlir/emit.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/write_file.h>

#include <nlohmann/json.hpp>

#include "c_output.h"
#include "kernel_command.h"
#include "run_options.h"

namespace nestsmith::cli {
namespace {

enum class Form : uint8_t { Nest, C, Asm, Mlir, Halide, Header };
constexpr auto form_names = std::to_array<std::string_view>({"nest", "c", "asm", "mlir", "halide", "h"});

class ShowCommand final : public KernelCommand {
 public:
  [[nodiscard]] CommandInfo info() const override {
    return {"show", "Print a kernel, after any steps",
            "nestsmith show matmul -e 'split j by 8'\n"
            "nestsmith show blur --random-steps 7 --record blur.steps\n"
            "nestsmith show axpy -e 'vectorize i' --emit asm\n"
            "nestsmith show blur --steps examples/blur.steps -o blur.c"};
  }

 private:
  void declare_own(Options& options) override {
    options.choice("--emit", form_names, form_, "The form to print (default: nest, or c for -o NAME.c)");
    options.text("-o", "FILE", path_, "Write it to a file; NAME.c gets a header, NAME.h");
    c_.declare(options);
    declare_isa(options, native_.isa);
  }

  Exit use(const LoadedKernel& loaded, Format format) override {
    const Form form = form_.value_or(path_.ends_with(".c") ? Form::C : Form::Nest);
    const std::string text = text_of(loaded, form);
    if (!path_.empty()) {
      check_output_path(path_, loaded);
      write_file(path_, text);
      if (form == Form::C) c_.write_header_beside(path_, loaded);
    }
    if (format == Format::Text) {
      if (path_.empty()) print(text);
    } else {
      Json result = summary_of(loaded);
      result["emit"] = form_names[static_cast<size_t>(form)];
      result["text"] = text;
      print_json(result);
    }
    return Exit::Fine;
  }

  [[nodiscard]] std::string text_of(const LoadedKernel& loaded, Form form) const {
    const Kernel& kernel = loaded.kernel();
    if (form == Form::C) return c_.source(loaded, native_.isa);
    if (form == Form::Header) return c_.header(loaded);
    if (form == Form::Mlir) return emit_mlir(kernel);
    if (form == Form::Halide) return emit_halide(kernel);
    if (form == Form::Asm) return NativeKernel(kernel, native_).assembly();
    return to_string(kernel);
  }

  std::optional<Form> form_;
  std::string path_;
  COutput c_;
  NativeOptions native_;
};

}  // namespace

std::unique_ptr<Command> show_command() { return std::make_unique<ShowCommand>(); }

}  // namespace nestsmith::cli
