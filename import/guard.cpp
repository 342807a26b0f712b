#include <nestsmith/backends/c/kernel_writer.h>
#include <nestsmith/backends/c/statements.h>
#include <nestsmith/import/guard.h>

namespace nestsmith::c {
namespace {

using Link = CallSite::Link;

constexpr std::string_view guard_helpers = R"(
// The caller's types may differ from the kernel's, as `long long` does from int64_t.
#if defined(__GNUC__)
#define NS_BARRIER __asm__ __volatile__("" ::: "memory")
#else
#define NS_BARRIER
#endif
)";

constexpr std::string_view overlap_helper = R"(
static bool ns_overlap(const void *a, double a_bytes, const void *b, double b_bytes) {
  const uintptr_t x = (uintptr_t)a, y = (uintptr_t)b;
  return a_bytes > 0 && b_bytes > 0 && (x < y ? (double)(y - x) < a_bytes : (double)(x - y) < b_bytes);
}
)";

constexpr std::string_view rows_helper = R"(
// The first row, if the others follow it in memory as those of one array would.
static void *ns_joined_rows(const void *table, int64_t count, double bytes) {
  void *const *rows = table;
  if (rows == NULL || count < 1 || bytes > (double)(SIZE_MAX / 2)) return NULL;
  for (int64_t i = 1; i < count; i++) {
    if ((uintptr_t)rows[i] - (uintptr_t)rows[i - 1] != (uintptr_t)(bytes / (double)count)) return NULL;
  }
  return rows[0];
}
)";

constexpr std::string_view copy_helper = R"(
static void ns_copy(void *restrict to, const void *restrict from, double bytes) {
  for (size_t i = 0, count = (size_t)bytes; i < count; i++) ((char *)to)[i] = ((const char *)from)[i];
}
)";

class GuardWriter final : ExpressionWriter {
 public:
  GuardWriter(Prelude& prelude, const CallSite& site, const Kernel& imported, const Kernel& transformed)
      : ExpressionWriter(prelude), site_(site), imported_(imported), transformed_(transformed) {}

  Guard write() && {
    const std::string kernel_name = fmt::format("ns_{}_kernel", imported_->name);
    const WrittenKernel kernel = write_kernel(prelude_, transformed_, kernel_name, Client::SameFile);
    for (const Size& size : imported_->sizes) body_.reserve(size.name);
    for (const Link& link : site_.links) body_.reserve(link.name);
    for (const Link& link : site_.links) receive(link);
    check_sizes();
    for (const Link& link : site_.links) locate(link);
    check_overlaps();
    run(kernel_name, !kernel.checks.empty() || kernel.allocates_midway);
    const std::string name = fmt::format("ns_ran_{}", imported_->name);
    return {fmt::format("{}{}\n// Runs the kernel, or else changes nothing and gives false.\nstatic bool "
                        "{}({}) {{\n{}}}\n",
                        kernel.text, helpers_, name, parameter_list(parameters_), body_.text()),
            fmt::format("{}({})", name, fmt::join(operands_, ", "))};
  }

 private:
  struct Memory {
    std::string address, bytes;
    Role role;
  };

  Text read(const Load& /*load*/) override { throw std::logic_error("a size reads a buffer"); }
  Text call(Name /*function*/, Type /*result*/, std::vector<Text> /*args*/) override {
    throw std::logic_error("a size calls a function");
  }

  void need(std::string_view helper) {
    if (!helpers_.contains(helper)) helpers_ += helper;
  }
  void give_up_if(const std::string& condition) { body_.line("if ({}) return false;", condition); }

  void pass(const std::string& parameter, std::string operand) {
    parameters_.push_back(parameter);
    operands_.push_back(std::move(operand));
  }

  void receive(const Link& link) {
    const Buffer* argument = imported_->argument(link.name);
    const std::string name = body_.name(link.name);
    if (argument == nullptr || passed_by_value(*argument)) {
      pass(fmt::format("{} {}", type_text(argument != nullptr ? argument->type : Type::I64), name),
           link.kind == Link::Kind::Result ? std::string(guard_result) : link.variable);
      if (link.fixed) give_up_if(fmt::format("{} != {}", name, index_literal(*link.fixed).code));
      if (link.kind != Link::Kind::Scalar) return;
      memories_.push_back({body_.invent("address"), fmt::to_string(link.cell_bytes), Role::In});
      return pass("const void *" + memories_.back().address, '&' + link.variable);
    }
    if (link.kind == Link::Kind::Rows) return pass("const void *ns_rows_" + name, link.variable);
    pass(fmt::format("{}void *{}", argument->role == Role::In ? "const " : "", name),
         link.kind == Link::Kind::Array
             ? link.variable
             : fmt::format("&{}", link.kind == Link::Kind::Result ? guard_result : link.variable));
  }

  void check_sizes() {
    for (const Size& size : imported_->sizes) {
      const std::string name = body_.name(size.name);
      if (!std::ranges::contains(site_.links, size.name, &Link::name)) {
        body_.line("const int64_t {} = {};", name, size.value);
        body_.allow_unused(size.name);
      } else if (transformed_->sizes.empty()) {
        give_up_if(fmt::format("{} != {}", name, size.value));
      }
    }
    if (transformed_->sizes.empty()) return;
    for (const std::string& failure : size_failures(imported_)) give_up_if(failure);
  }

  void locate(const Link& link) {
    const Buffer* argument = imported_->argument(link.name);
    if (argument == nullptr || passed_by_value(*argument) || link.kind == Link::Kind::Result) return;
    const std::string name = body_.name(link.name);
    const std::string bytes = "ns_bytes_" + name;
    body_.line("const double {} = {}{}{};", bytes, cell_count(*argument), argument->dims.empty() ? "" : " * ",
               link.cell_bytes);
    if (link.kind == Link::Kind::Rows) {
      need(rows_helper);
      body_.line("void *{0} = ns_joined_rows(ns_rows_{0}, {1}, {2});", name, value(argument->dims[0]).code,
                 bytes);
    }
    give_up_if(fmt::format("{} == NULL || {} > (double)(SIZE_MAX / 2)", name, bytes));
    memories_.push_back({name, bytes, argument->role});
  }

  void check_overlaps() {
    for (size_t i = 0; i < memories_.size(); ++i) {
      const Memory& a = memories_[i];
      for (const Memory& b : std::span(memories_).subspan(i + 1)) {
        if (a.role == Role::In && b.role == Role::In) continue;
        need(overlap_helper);
        give_up_if(fmt::format("ns_overlap({}, {}, {}, {})", a.address, a.bytes, b.address, b.bytes));
      }
      if (a.address.starts_with("ns_")) body_.line("(void){};", a.address);
    }
  }

  // If the kernel can stop halfway, the original loops must find their inputs as they were.
  void run(const std::string& kernel_name, bool may_stop) {
    std::vector<std::string> args;
    for (size_t i = 0; i < transformed_->sizes.size(); ++i)
      args.push_back(body_.use(imported_->sizes[i].name));
    for (const Buffer& argument : imported_->arguments) args.push_back(body_.name(argument.name));
    std::erase_if(memories_, [&](const Memory& memory) { return !may_stop || memory.role != Role::InOut; });

    body_.line("bool ns_ran = true;");
    body_.line("NS_BARRIER;");
    for (const Memory& memory : memories_) {
      need(copy_helper);
      body_.line("void *ns_saved_{} = ns_allocate({}, {}, 1);", memory.address,
                 prelude_.spare(memory.address), memory.bytes);
      body_.line("ns_ran = ns_ran && ns_saved_{} != NULL;", memory.address);
      body_.line("if (ns_ran) ns_copy(ns_saved_{0}, {0}, {1});", memory.address, memory.bytes);
    }
    body_.open(fmt::format("if (ns_ran && {}({}) != 0)", kernel_name, fmt::join(args, ", ")));
    body_.line("ns_ran = false;");
    for (const Memory& memory : memories_)
      body_.line("ns_copy({0}, ns_saved_{0}, {1});", memory.address, memory.bytes);
    body_.close();
    for (const Memory& memory : memories_)
      body_.line("ns_release({}, ns_saved_{});", prelude_.spare(memory.address), memory.address);
    body_.line("NS_BARRIER;");
    body_.line("return ns_ran;");
  }

  const CallSite& site_;
  const Kernel& imported_;
  const Kernel& transformed_;
  std::string helpers_{guard_helpers};
  std::vector<std::string> parameters_, operands_;
  std::vector<Memory> memories_;
};

}  // namespace

Guard write_guard(Prelude& prelude, const CallSite& site, const Kernel& imported, const Kernel& transformed) {
  return GuardWriter(prelude, site, imported, transformed).write();
}

}  // namespace nestsmith::c
