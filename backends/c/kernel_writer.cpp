#include <nestsmith/backends/c/independence.h>
#include <nestsmith/backends/c/kernel_writer.h>
#include <nestsmith/backends/c/vector_loops.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>

#include <set>

namespace nestsmith::c {
namespace {

// Temporaries of constant size live on the stack, up to these many bytes for one and for all.
constexpr int64_t stack_bytes_each = 16 << 10;
constexpr int64_t stack_bytes_in_all = 256 << 10;

// Empty if the size is not constant, or is too large for the stack.
std::optional<int64_t> stack_cells(const Buffer& tmp, const Scope& scope) {
  int64_t cells = 1;
  for (const Expr& dim : tmp.dims) {
    const Interval extent = scope.range(dim);
    if (!extent.is_point() || extent.hi > stack_bytes_each) return std::nullopt;
    cells *= std::max<int64_t>(extent.hi, 1);
    if (cells * bytes_of(tmp.type) > stack_bytes_each) return std::nullopt;
  }
  return cells;
}

std::string_view meaning_of(Status status) {
  constexpr std::array<std::string_view, 5> meanings = {
      "done", "a size is out of range, or breaks an assumption", "a subscript is out of bounds",
      "calls nest too deeply", "a temporary is too large, or memory ran out"};
  return meanings[static_cast<size_t>(status)];
}

class KernelWriter final : VectorLoopWriter {
 public:
  KernelWriter(Prelude& prelude, const Kernel& kernel, const std::string& function, Client client)
      : VectorLoopWriter(prelude, kernel, function, may_recurse_too_deeply(kernel)),
        reports_(client == Client::Runner),
        linkage_(client == Client::SameFile ? "static " : "") {}

  WrittenKernel write() && {
    const std::string signature = fmt::format("{}int {}({})", linkage_, function_, parameters());
    for (const std::string& failure : size_failures(kernel_)) fail_if(failure, Status::BadSizes);
    const bool has_vectors = prelude_.register_bytes() != 0 && write_vector_form();
    write_form();
    if (has_vectors) body_.line("#endif");
    const std::string definitions = functions_.definitions(prelude_);
    const std::string declaration = contract() + signature;
    return {fmt::format("{}\n{} {{\n{}}}\n", definitions, declaration, body_.text()), declaration,
            std::move(checks_), allocates_midway_};
  }

 private:
  // The function's body, or one iteration of a threaded loop. It owns its heap temporaries, and a failure
  // leaves through its end.
  struct Region {
    bool threaded = false;
    std::vector<Buffer> stack, heap;
    std::string end_label;  // empty while nothing jumps there
  };

  void write_form(Sizes sizes = Sizes::Any) {
    scope_.emplace(kernel_, sizes);
    folds_sizes_ = sizes == Sizes::Current;
    stack_bytes_ = 0;
    region(kernel_->body, false);
  }

  // A schedule is chosen at one set of sizes, with code that knows them.
  void write_for_current_sizes() {
    std::vector<std::string> tests;
    for (const Size& size : kernel_->sizes)
      tests.push_back(fmt::format("{} == {}", body_.name(size.name), size.value));
    body_.line("#if !defined(NS_ANY_SIZES)");
    body_.open(fmt::format("if ({})", fmt::join(tests, " && ")));
    write_form(Sizes::Current);
    body_.close();
    body_.line("#endif");
  }

  // Writes nothing, and gives false, if no loop gets vectors.
  bool write_vector_form() {
    if (std::ranges::none_of(kernel_->body, [](const Stmt& stmt) { return stmt->has_marks; })) return false;
    const Body::Mark start = body_.mark();
    body_.line("#if defined(NS_VECTORS)");
    writes_vectors_ = true;
    if (!kernel_->sizes.empty()) write_for_current_sizes();
    write_form();
    writes_vectors_ = false;
    body_.line("#else");
    if (!has_vector_loop_) body_.rewind(start);
    return has_vector_loop_;
  }

  std::string parameters() {
    std::vector<std::string> list;
    for (const Size& size : kernel_->sizes) list.push_back("int64_t " + body_.name(size.name));
    for (const Buffer& argument : kernel_->arguments) {
      const bool by_value = passed_by_value(argument);
      list.push_back(fmt::format("{}{} {}{}", argument.role == Role::In && !by_value ? "const " : "",
                                 type_text(argument.type), by_value ? "" : "*restrict ",
                                 body_.name(argument.name)));
      body_.allow_unused(argument.name);
    }
    if (reports_) {
      list.emplace_back("int64_t *ns_report");
      body_.line("(void)ns_report;");
    }
    return parameter_list(list);
  }

  [[nodiscard]] std::string contract() const {
    constexpr std::array<std::string_view, 3> roles = {"in", "out", "inout"};
    std::string text =
        fmt::format("// The kernel {}. Arrays are row-major, and must not overlap.\n", kernel_->name);
    for (const Buffer& argument : kernel_->arguments) {
      text += fmt::format("//   {} {}\n", roles[static_cast<size_t>(argument.role)],
                          cell_text(argument.name, argument.dims));
    }
    text += "// Returns\n";
    for (const Status status : statuses_)
      text += fmt::format("//   {}: {}\n", static_cast<int>(status), meaning_of(status));
    return text;
  }

  void fail_if(const std::string& condition, Status status, const std::vector<std::string>& report = {}) {
    statuses_.insert(status);
    const int code = static_cast<int>(status);
    const bool jumps = region_.threaded || !region_.heap.empty();
    if (!jumps && report.empty()) return body_.line("if ({}) return {};", condition, code);
    body_.open(fmt::format("if ({})", condition));
    if (region_.threaded) {
      body_.line("NS_OPENMP(omp critical)");
      body_.open("");
    }
    for (size_t i = 0; i < report.size(); ++i) body_.line("ns_report[{}] = {};", i, report[i]);
    body_.line("{} {};", jumps ? "ns_status =" : "return", code);
    if (region_.threaded) body_.close();
    if (jumps) body_.line("goto {};", end_label());
    body_.close();
  }

  const std::string& end_label() {
    if (region_.end_label.empty()) region_.end_label = body_.invent("done");
    return region_.end_label;
  }

  void check(const std::string& failure, Status status, Check place, const std::vector<Text>& subscripts = {},
             const std::string& lane = {}) {
    std::vector<std::string> report = {fmt::to_string(checks_.size())};
    place.at.stmt = stmt_;
    for (const Name var : loops_) {
      place.at.loops.emplace_back(var, 0);
      report.push_back(body_.name(var) + (!lane.empty() && var == group_->var ? " + " + lane : ""));
    }
    for (const Text& subscript : subscripts) report.push_back(subscript.code);
    checks_.push_back(std::move(place));
    fail_if(failure, status, reports_ ? report : std::vector<std::string>());
  }

  void check_lanes(const std::string& failure, const Touch& touch, std::vector<Text> subscripts,
                   const std::function<std::string()>& blamed) override {
    const std::string lane = reports_ ? blamed() : "0";
    for (size_t d = 0; d < subscripts.size(); ++d) {
      const std::optional<int64_t> stride = stride_of(touch.indices[d]);
      subscripts[d].code = stride ? fmt::format("(int64_t)((uint64_t)({}) + (uint64_t)({} * {}))",
                                                subscripts[d].code, *stride, lane)
                                  : VectorOps::lane_of(subscripts[d], lane, Type::I64).code;
    }
    check(failure, Status::OutOfBounds, {.touch = touch, .buffer = *scope_->buffer(touch.buffer)}, subscripts,
          lane);
  }

  [[nodiscard]] size_t checks_so_far() const override { return checks_.size(); }

  [[nodiscard]] bool is_private(Name buffer) const override {
    return std::ranges::contains(region_.stack, buffer, &Buffer::name);
  }

  // Decides where the region's temporaries live. Gives whether it has a threaded loop.
  // In a vector loop, each of the `lanes` needs its own cells.
  bool plan_storage(const Block& block, int lanes = 1) {
    bool threads = false;
    for (const Stmt& stmt : block) {
      if (const auto* tmp = stmt.as<Buffer>(); tmp != nullptr && !tmp->dims.empty()) {
        Buffer whole = *tmp;
        if (lanes > 1) whole.dims.push_back(integer(lanes));
        const int64_t bytes =
            stack_cells(whole, *scope_).value_or(stack_bytes_in_all + 1) * bytes_of(tmp->type);
        const bool fits = stack_bytes_ + bytes <= stack_bytes_in_all;
        if (fits) stack_bytes_ += bytes;
        (fits ? region_.stack : region_.heap).push_back(std::move(whole));
      } else if (const auto* loop = stmt.as<Loop>(); loop != nullptr && gets_threads(*loop)) {
        threads = true;
      } else {
        const int inner_lanes =
            loop != nullptr && writes_vectors_ ? std::max(lanes, loop->marks.vector) : lanes;
        for_each_block(stmt, [&](const Block& inner) { threads |= plan_storage(inner, inner_lanes); });
      }
    }
    return threads;
  }

  [[nodiscard]] bool gets_threads(const Loop& loop) const { return loop.marks.parallel && !region_.threaded; }

  // Gives whether anything in it can fail.
  bool region(const Block& block, bool threaded) {
    Region outer = std::exchange(region_, {.threaded = threaded});
    const bool has_threads = plan_storage(block);
    const bool keeps_status = !threaded && (has_threads || !region_.heap.empty());
    if (keeps_status) body_.line("int ns_status = 0;");
    for (const Buffer& tmp : region_.stack) declare_array(tmp);
    allocate(region_.heap);
    statements(block);
    if (!region_.end_label.empty()) body_.line("{}:;", region_.end_label);
    for (const Buffer& tmp : region_.heap)
      body_.line("ns_release({}, {});", spare_of(tmp), body_.name(tmp.name));
    if (!threaded) body_.line("return {};", keeps_status ? "ns_status" : "0");
    return !std::exchange(region_, std::move(outer)).end_label.empty();
  }

  // A `tmp` starts as zeros, since copying an indeterminate value could be undefined. Once is enough.
  void declare_array(const Buffer& tmp) {
    body_.line(
        "{} {}[{}]{} = {{0}};", type_text(tmp.type), body_.name(tmp.name), *stack_cells(tmp, *scope_),
        writes_vectors_ ? fmt::format(" __attribute__((aligned({})))", prelude_.register_bytes()) : "");
    body_.allow_unused(tmp.name);
  }

  std::string spare_of(const Buffer& tmp) {
    return prelude_.spare(fmt::format("{} {}", function_, tmp.name));
  }

  void allocate(const std::vector<Buffer>& tmps) {
    for (const Buffer& tmp : tmps) {
      allocates_midway_ |= region_.threaded;
      body_.line("{0} *restrict {1} = ns_allocate({2}, {3}, sizeof({0}));", type_text(tmp.type),
                 body_.name(tmp.name), spare_of(tmp), cell_count(tmp));
    }
    for (const Buffer& tmp : tmps) fail_if(body_.name(tmp.name) + " == NULL", Status::OutOfMemory);
  }

  void statement(const Buffer& tmp) override {
    if (!tmp.dims.empty()) return;
    body_.line("{} {} = 0;", type_text(tmp.type), body_.name(tmp.name));
    body_.allow_unused(tmp.name);
  }

  void statement(const Loop& loop) override {
    const bool threaded = gets_threads(loop);
    if (writes_vectors_ && loop.marks.vector != 0 && write_as_vectors(loop, threaded)) {
      has_vector_loop_ = true;
      return;
    }
    const bool marked = loop.marks.vector != 0 && !threaded && vectorizes_at_any_width(loop);
    const Text lo = value(loop.lo);
    Text hi = value(loop.hi);
    // Bounds are read once, and pragmas want a plain test.
    if (!loop.hi->pure() || marked || threaded || hi.precedence < info(Op::Add).precedence)
      hi = named(hi, "end");
    const size_t hint = body_.blank_line();
    const size_t earlier_checks = checks_.size();
    open_loop(loop.var, lo, hi);
    scope_ = scope_->inside(loop);
    loops_.push_back(loop.var);
    const bool thread_may_fail = threaded && region(loop.body, true);
    if (!threaded) statements(loop.body);
    loops_.pop_back();
    body_.close();

    if (threaded) {
      prelude_.need(Prelude::Part::OpenMp);
      body_.fill(hint, "NS_OPENMP(omp parallel for)");
    } else if (marked && checks_.size() == earlier_checks) {
      prelude_.need(Prelude::Part::VectorHint);
      body_.fill(hint, "NS_VECTOR");
    }
    if (thread_may_fail) body_.line("if (ns_status != 0) goto {};", end_label());
  }

  Text cell(Name name, const Exprs& indices, bool writes) override {
    const Buffer& buffer = *scope_->buffer(name);
    const bool is_tmp = buffer.role == Role::Tmp;
    const std::string variable = writes && is_tmp ? body_.name(name) : body_.use(name);
    if (indices.empty()) return scalar(variable, buffer.type, !is_tmp && !passed_by_value(buffer));
    std::vector<Text> subscripts;
    std::vector<Text> extents;
    std::vector<std::string> failures;
    for (size_t d = 0; d < indices.size(); ++d) {
      const bool proved = scope_->proves_in_bounds(indices[d], buffer.dims[d]);
      subscripts.push_back(proved ? value(indices[d]) : named(value(indices[d]), "at"));
      extents.push_back(proved && d == 0 ? Text() : value(buffer.dims[d]));
      if (!proved) failures.push_back(outside(subscripts[d], extents[d]));
    }
    if (!failures.empty()) {
      check(fmt::to_string(fmt::join(failures, " || ")), Status::OutOfBounds,
            {.touch = {name, indices, writes}, .buffer = buffer}, subscripts);
    }
    return element(variable, buffer.type, {row_major(subscripts, extents)});
  }

  Text call(Name function, Type result, std::vector<Text> args) override {
    if (!functions_.count_depth()) return functions_.call(function, result, args);
    const std::string too_deep = body_.invent("too_deep");
    body_.line("bool {} = false;", too_deep);
    args.insert(args.end(), {Text{"1"}, Text{'&' + too_deep}});
    Text returned = named(functions_.call(function, result, args), "result");
    check(too_deep, Status::TooDeep, {.function = function});
    return returned;
  }

  bool reports_;
  std::string_view linkage_;
  bool writes_vectors_ = false;
  bool has_vector_loop_ = false;
  bool allocates_midway_ = false;
  std::vector<Check> checks_;
  std::set<Status> statuses_ = {Status::Done};
  int64_t stack_bytes_ = 0;
  Region region_;
};

}  // namespace

WrittenKernel write_kernel(Prelude& prelude, const Kernel& kernel, const std::string& function,
                           Client client) {
  return KernelWriter(prelude, kernel, function, client).write();
}

int register_bytes(std::optional<Isa> isa) {
  if (!isa && !supported_isas().empty()) isa = default_isa();
  return isa == Isa::Avx512 ? 64 : 32;
}

}  // namespace nestsmith::c
