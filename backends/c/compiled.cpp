#include <fmt/format.h>
#include <nestsmith/backends/c/compiled.h>
#include <nestsmith/backends/c/functions.h>
#include <nestsmith/backends/c/kernel_writer.h>
#include <nestsmith/backends/c/shared_object.h>
#include <nestsmith/backends/thread_pool.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/traverse.h>
#include <pthread.h>

namespace nestsmith {
namespace {

using CEntry = int (*)(void* const* arguments, int64_t* report);

// A CEntry that calls `function` at the current sizes.
std::string entry_text(const Kernel& kernel, const std::string& function, int threads) {
  std::vector<std::string> args;
  for (const Size& size : kernel->sizes) args.push_back(fmt::to_string(size.value));
  for (size_t i = 0; i < kernel->arguments.size(); ++i) {
    const Buffer& argument = kernel->arguments[i];
    const std::string read =
        c::passed_by_value(argument) ? fmt::format("*({} *)", c::type_text(argument.type)) : "";
    args.push_back(fmt::format("{}arguments[{}]", read, i));
  }
  args.emplace_back("report");
  return fmt::format(R"(
int enter_{0}(void *const *arguments, int64_t *report) {{
  (void)arguments;
#if defined(_OPENMP)
  void omp_set_num_threads(int);
  omp_set_num_threads({1});
#endif
  return {0}({2});
}}
)",
                     function, threads, fmt::join(args, ", "));
}

// Enough for the deepest recursion, even if each value of a function has a place in its frame. 0 if there is
// none.
size_t recursion_stack_bytes(const Kernel& kernel) {
  if (!c::may_recurse_too_deeply(kernel)) return 0;
  size_t values = 0;
  for (const Function& function : kernel->functions) {
    values = std::max(values, function.body->size + function.parameters.size());
  }
  return (size_t{8} << 20U) + limits::call_depth * (512 + 16 * values);
}

void run_on_stack_of(size_t bytes, std::function<void()> work) {
  const auto start = [](void* job) -> void* {
    (*static_cast<std::function<void()>*>(job))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread{};
  const int failure = pthread_create(&thread, &attributes, start, &work);
  pthread_attr_destroy(&attributes);
  if (failure != 0)
    throw Error(fmt::format("out of memory: recursion in this kernel needs a stack of {} bytes", bytes));
  pthread_join(thread, nullptr);
}

}  // namespace

struct CKernel::Loaded {
  Kernel kernel;
  c::SharedObject object;
  CEntry entry;
  std::vector<c::Check> checks;
  size_t stack_bytes;
};

CKernel::CKernel(const Kernel& kernel, const CCompileOptions& options)
    : CKernel(compile({&kernel, 1}, options).front()) {}

std::vector<CKernel> CKernel::compile(std::span<const Kernel> kernels, const CCompileOptions& options) {
  check_thread_count(options.threads);
  const auto function_name = [](size_t i) { return fmt::format("kernel{}", i); };
  c::Prelude prelude(c::register_bytes(options.isa));
  std::string text;
  std::vector<std::vector<c::Check>> checks;
  for (const Kernel& kernel : kernels) {
    // This throws for a `tmp` that is past the limit, as it does in every back end.
    for_each_stmt(kernel->body, [&](const Stmt& stmt) {
      if (const auto* tmp = stmt.as<Buffer>()) shape_of(kernel, *tmp);
    });
    const std::string function = function_name(checks.size());
    c::WrittenKernel written = c::write_kernel(prelude, kernel, function, c::Client::Runner);
    // OpenMP's threads have no stack for deep recursion.
    text +=
        written.text + entry_text(kernel, function, c::may_recurse_too_deeply(kernel) ? 1 : options.threads);
    checks.push_back(std::move(written.checks));
  }

  std::vector<std::string> command = options.compiler.empty() ? c::system_compiler() : options.compiler;
  command.insert(command.end(), options.flags.begin(), options.flags.end());
  const bool threaded = options.threads > 1 && prelude.has(c::Prelude::Part::OpenMp);
  if (threaded) command.emplace_back("-fopenmp");
  std::vector<std::string> libraries = {"-lm"};
  if (prelude.links_sleef()) libraries.emplace_back("-lsleef");
  const c::SharedObject object(prelude.text() + text, std::move(command), libraries, threaded);

  std::vector<CKernel> result;
  for (size_t i = 0; i < kernels.size(); ++i) {
    const auto entry = reinterpret_cast<CEntry>(object.symbol("enter_" + function_name(i)));
    result.push_back(CKernel(std::make_shared<const Loaded>(
        Loaded{kernels[i], object, entry, std::move(checks[i]), recursion_stack_bytes(kernels[i])})));
  }
  return result;
}

std::optional<Fault> CKernel::run(Pointers arguments) const {
  const Kernel& kernel = loaded_->kernel;
  if (arguments.size() != kernel->arguments.size()) throw std::logic_error("wrong number of arguments");
  std::array<int64_t, 1 + limits::loop_depth + limits::rank> report{};
  c::Status status{};
  const auto work = [&] { status = static_cast<c::Status>(loaded_->entry(arguments.data(), report.data())); };
  if (loaded_->stack_bytes == 0) {
    work();
  } else {
    run_on_stack_of(loaded_->stack_bytes, work);
  }
  if (status == c::Status::Done) return std::nullopt;
  if (status == c::Status::BadSizes) throw Error("the sizes are out of range, or break an assumption");
  if (status == c::Status::OutOfMemory)
    throw Error("out of memory: there is no room for the kernel's temporaries");

  c::Check failed = loaded_->checks[report[0]];
  const int64_t* reported = &report[1];
  for (auto& loop : failed.at.loops) loop.second = *reported++;
  if (status == c::Status::TooDeep) return call_depth_fault(failed.at, failed.function);
  failed.touch.cell.assign(reported, reported + failed.touch.indices.size());
  return out_of_bounds_fault(failed.at, failed.touch, shape_of(kernel, failed.buffer));
}

}  // namespace nestsmith
