#include <nestsmith/env/observe/inst_count.h>
#include <nestsmith/env/observe/program_graph.h>
#include <nestsmith/ir/name_map.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>

#include <map>

namespace nestsmith {
namespace {

std::string_view placeholder_for(const ProgramGraph::Node& operand) {
  if (operand.type != ProgramGraph::NodeType::Constant) return "<%ID>";
  return operand.text.starts_with('f') ? "<FLOAT>" : "<INT>";
}

class GraphBuilder {
  using NodeType = ProgramGraph::NodeType;
  using Flow = ProgramGraph::Flow;

 public:
  explicit GraphBuilder(const KernelData& kernel) : kernel_(kernel) {
    add_node(NodeType::Instruction, "[external]", "[external]");
    begin_function(kernel.name);
    for (const Size& size : kernel.sizes) named_[size.name] = add_variable(size.name.str(), "i64");
    for (const Buffer& argument : kernel.arguments) named_[argument.name] = add_buffer(argument);
    add(kernel.body);
    end_function({});
    calls_.emplace_back(0, 0);
    for (const Function& function : kernel.functions) {
      begin_function(function.name);
      for (const Parameter& each : function.parameters)
        named_[each.name] = add_variable(each.name.str(), name_of(each.type));
      end_function({value_of(function.body)});
    }
    for (const auto& [caller, callee] : calls_) {
      graph_.edges.push_back({Flow::Call, caller, extents_[callee].entry});
      graph_.edges.push_back({Flow::Call, extents_[callee].exit, caller});
    }
  }

  ProgramGraph finish() && { return std::move(graph_); }

 private:
  // Where control goes on from: an instruction, and which of its successors comes next.
  struct Exit {
    int node;
    int position;
  };
  struct Extent {
    int entry = 0;
    int exit = 0;
  };

  int add_node(NodeType type, std::string_view text, std::string full_text) {
    const int function = extents_.empty() ? 0 : static_cast<int>(extents_.size()) - 1;
    graph_.nodes.push_back({type, std::string(text), std::move(full_text), {}, function, block_});
    return static_cast<int>(graph_.nodes.size()) - 1;
  }

  int add_variable(const std::string& name, std::string_view type) {
    return add_node(NodeType::Variable, type, "%" + name);
  }

  int add_buffer(const Buffer& buffer) {
    return add_variable(buffer.name.str(), fmt::format("{}*", name_of(buffer.type)));
  }

  int add_constant(Type type, Scalar value) {
    const auto [place, is_new] = constants_.try_emplace({type, value.bits});
    if (is_new) place->second = add_node(NodeType::Constant, name_of(type), to_string(type, value));
    return place->second;
  }

  int add_index(int64_t value) { return value_of(integer(value)); }

  // Gives the instruction's node. `result` is a variable's node, or 0. A buffer is followed by its
  // subscripts.
  int add_instruction(std::string_view opcode, std::string_view detail, const std::vector<int>& operands,
                      int result = 0, size_t subscripts = 0) {
    std::string full = fmt::format("{}{}{}", opcode, detail.empty() ? "" : " ", detail);
    std::string normalised = full;
    for (size_t position = 0; position < operands.size(); ++position) {
      const ProgramGraph::Node& operand = graph_.nodes[operands[position]];
      const std::string_view separator = position == 0 ? " " : ", ";
      full.append(separator).append(operand.full_text);
      if (position == 0 || position > subscripts)
        normalised.append(separator).append(placeholder_for(operand));
      // One stands for them all, so that the vocabulary holds for every rank.
      if (position == 0 && subscripts > 0) normalised += "[<INDEX>]";
    }
    if (result != 0) {
      full = fmt::format("{} = {}", graph_.nodes[result].full_text, full);
      normalised = fmt::format("<%ID> = {}", normalised);
    }
    const int node = add_node(NodeType::Instruction, opcode, std::move(full));
    graph_.nodes[node].normalised = std::move(normalised);
    for (const int& id : operands)
      graph_.edges.push_back({Flow::Data, id, node, static_cast<int>(&id - operands.data())});
    if (result != 0) graph_.edges.push_back({Flow::Data, node, result});
    if (extents_.back().entry == 0) extents_.back().entry = node;
    flow_to(node);
    exits_ = {{node, 0}};
    return node;
  }

  void flow_to(int node) {
    for (const Exit& exit : exits_) graph_.edges.push_back({Flow::Control, exit.node, node, exit.position});
  }

  void begin_block(std::vector<Exit> exits) {
    exits_ = std::move(exits);
    ++block_;
  }

  // Gives the result's node.
  int add_operation(std::string_view opcode, Type type, const std::vector<int>& operands,
                    std::string_view detail = {}, size_t subscripts = 0) {
    const int result = add_variable(std::to_string(results_++), name_of(type));
    add_instruction(opcode, detail.empty() ? name_of(type) : detail, operands, result, subscripts);
    return result;
  }

  std::vector<int> values_of(const Exprs& exprs, std::vector<int> values = {}) {
    for (const Expr& expr : exprs) values.push_back(value_of(expr));
    return values;
  }

  int value_of_sum(const Linear& sum) {
    int total = 0;
    for (const Term& term : sum.terms) {
      int part = value_of(term.atom);
      const bool subtracts = total != 0 && term.factor == -1;
      if (term.factor != 1 && !subtracts)
        part = add_operation("mul", Type::I64, {part, add_index(term.factor)});
      total = total == 0 ? part : add_operation(subtracts ? "sub" : "add", Type::I64, {total, part});
    }
    return sum.constant == 0 ? total : add_operation("add", Type::I64, {total, add_index(sum.constant)});
  }

  static std::string lower_case_opcode(Op op) {
    std::string name(opcode_name(op));
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    return name;
  }

  int value_of_application(const Apply& apply, Type type) {
    const std::string_view from = name_of(apply.args.back().type());
    const std::string detail =
        apply.op == Op::Cast ? fmt::format("{} to {}", from, name_of(type)) : std::string(from);
    return add_operation(lower_case_opcode(apply.op), type, values_of(apply.args), detail);
  }

  int value_of_call(const Call& callee, Type type) {
    const int result = add_operation("call", type, values_of(callee.args));
    const int caller = exits_[0].node;
    graph_.nodes[caller].full_text += fmt::format(" @{}", callee.function);
    calls_.emplace_back(caller, 1 + (kernel_.function(callee.function) - kernel_.functions.data()));
    return result;
  }

  int value_of(const Expr& expr) {
    return std::visit(
        Overloaded{[&](const Const& literal) { return add_constant(expr.type(), literal.value); },
                   [&](const Var& var) { return named_[var.name]; },
                   [&](const Load& read) {
                     const int buffer = named_[read.buffer];
                     return add_operation("load", expr.type(), values_of(read.indices, {buffer}),
                                          cell_type(buffer), read.indices.size());
                   },
                   [&](const Apply& apply) { return value_of_application(apply, expr.type()); },
                   [&](const Call& callee) { return value_of_call(callee, expr.type()); },
                   [&](const Linear& sum) { return value_of_sum(sum); }},
        expr->kind);
  }

  [[nodiscard]] std::string cell_type(int buffer) const { return graph_.nodes[buffer].text; }

  void add(const Loop& loop) {
    const std::vector<int> bounds = values_of({loop.lo, loop.hi});
    const int index = add_variable(loop.var.str(), "i64");
    named_[loop.var] = index;
    begin_block(exits_);
    const std::string marks =
        fmt::format("i64{}{}{}", loop.marks.vector != 0 ? " vector" : "",
                    loop.marks.parallel ? " parallel" : "", loop.marks.independent ? " independent" : "");
    const int header = add_instruction("for", marks, bounds, index);
    begin_block({{header, 0}});
    add(loop.body);
    flow_to(header);
    begin_block({{header, 1}});
  }

  void add(const If& branch) {
    constexpr auto hints = std::to_array<std::string_view>({"", "likely", "unlikely"});
    const int test =
        add_instruction("br", hints[static_cast<size_t>(branch.likelihood)], {value_of(branch.condition)});
    begin_block({{test, 0}});
    add(branch.then_body);
    std::vector<Exit> joined = exits_;
    begin_block({{test, 1}});
    add(branch.else_body);
    joined.insert(joined.end(), exits_.begin(), exits_.end());
    begin_block(std::move(joined));
  }

  void add(const Store& store) {
    const int buffer = named_[store.buffer];
    std::vector<int> operands = values_of(store.indices, {buffer});
    operands.push_back(value_of(store.value));
    const std::string opcode =
        store.update ? fmt::format("store.{}", lower_case_opcode(*store.update)) : "store";
    // The edge back into the buffer is what joins a store to the loads that may see it.
    graph_.edges.push_back(
        {Flow::Data, add_instruction(opcode, cell_type(buffer), operands, 0, store.indices.size()), buffer});
  }

  void add(const Let& let) {
    const int value = value_of(let.value);
    named_[let.name] = value;
  }

  void add(const Buffer& tmp) {
    const std::vector<int> extents = values_of(tmp.dims);
    const int buffer = add_buffer(tmp);
    named_[tmp.name] = buffer;
    add_instruction("tmp", name_of(tmp.type), extents, buffer);
  }

  void add(const Block& block) {
    for (const Stmt& stmt : block) std::visit([this](const auto& kind) { this->add(kind); }, stmt->kind);
  }

  void begin_function(Name name) {
    graph_.functions.push_back(name.str());
    if (!extents_.empty()) begin_block({});
    extents_.emplace_back();
  }

  void end_function(const std::vector<int>& result) {
    const int exit = add_instruction("ret", result.empty() ? "void" : graph_.nodes[result[0]].text, result);
    extents_.back().exit = exit;
  }

  const KernelData& kernel_;
  ProgramGraph graph_;
  NameMap<int> named_;
  std::map<std::pair<Type, uint64_t>, int> constants_;
  std::vector<Exit> exits_;
  std::vector<Extent> extents_;                // of each function
  std::vector<std::pair<int, size_t>> calls_;  // an instruction, and a function's number
  int block_ = 0;
  int results_ = 0;
};

}  // namespace

ProgramGraph program_graph(const Kernel& kernel) { return GraphBuilder(*kernel).finish(); }

// Every text in a graph is made of names, numbers and fixed words, so none needs an escape.
std::string node_link_json(const ProgramGraph& graph) {
  std::vector<std::string> functions;
  for (const std::string& name : graph.functions)
    functions.push_back(fmt::format(R"({{"name":"{}","module":0}})", name));

  std::vector<std::string> nodes;
  for (const ProgramGraph::Node& node : graph.nodes) {
    nodes.push_back(fmt::format(
        R"({{"id":{},"type":{},"text":"{}","function":{},"block":{},"features":{{"full_text":["{}"]}}}})",
        nodes.size(), static_cast<int>(node.type), node.text, node.function, node.block, node.full_text));
  }

  std::vector<std::string> links;
  std::map<std::pair<int, int>, int> parallel_edges;
  for (const ProgramGraph::Edge& edge : graph.edges) {
    links.push_back(fmt::format(R"({{"source":{},"target":{},"key":{},"flow":{},"position":{}}})",
                                edge.source, edge.target, parallel_edges[{edge.source, edge.target}]++,
                                static_cast<int>(edge.flow), edge.position));
  }
  const std::span<const std::string> module =
      std::span(graph.functions).first(std::min<size_t>(graph.functions.size(), 1));
  return fmt::format(
      R"({{"directed":true,"multigraph":true,"graph":{{"module":[{{"name":"{}"}}],"function":[{}]}},"nodes":[{}],"links":[{}]}})",
      fmt::join(module, ""), fmt::join(functions, ","), fmt::join(nodes, ","), fmt::join(links, ","));
}

}  // namespace nestsmith
