#pragma once
// A kernel as single instructions, with the control, data and call flow between them, after ProGraML.

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

struct ProgramGraph {
  // The numbers are ProGraML's.
  enum class NodeType : uint8_t { Instruction, Variable, Constant };
  enum class Flow : uint8_t { Control, Data, Call };

  struct Node {
    NodeType type;
    std::string text;        // an instruction's opcode, or else a type
    std::string full_text;   // with names and numbers
    std::string normalised;  // of an instruction: with <%ID>, <INT> and <FLOAT> in their place
    int function = 0;
    int block = 0;
  };

  struct Edge {
    Flow flow;
    int source;
    int target;
    int position = 0;  // among an instruction's operands, or a branch's successors
  };

  // Node 0 is the caller outside. Instructions are in the order in which they are written, the kernel's
  // first.
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<std::string> functions;
};

ProgramGraph program_graph(const Kernel& kernel);

// In the node-link form that networkx reads.
std::string node_link_json(const ProgramGraph& graph);

}  // namespace nestsmith
