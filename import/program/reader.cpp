// Turns libclang's cursors into our own tree. What we cannot import becomes an Unsupported node, since it may
// lie outside the part that is wanted.

#include <nestsmith/ir/text/print.h>

#include <unordered_map>

#include "clang.h"

namespace nestsmith::c_import {
namespace {

using Kind = Node::Kind;

constexpr int deepest_syntax = 1000;

struct CursorHash {
  size_t operator()(CXCursor cursor) const { return clang_hashCursor(cursor); }
};
struct SameCursor {
  bool operator()(CXCursor a, CXCursor b) const { return clang_equalCursors(a, b) != 0; }
};
template <class Value>
using ByDeclaration = std::unordered_map<CXCursor, Value, CursorHash, SameCursor>;

class Reader {
 public:
  Reader(const ParsedFile& file, Unit& unit) : file_(file), unit_(unit) {}

  const Routine* routine(CXCursor declaration) {
    Routine*& known = routines_[clang_getCanonicalCursor(declaration)];
    if (known != nullptr) return known;
    Routine& made = *(known = &unit_.routines.emplace_back());
    const CXCursor cursor = definition_of(declaration);
    made.name = taken(clang_getCursorSpelling(cursor));
    made.spot = spot_of(clang_getCursorLocation(cursor));
    if (clang_isCursorDefinition(cursor) == 0) return &made;
    made.is_in_main_file = file_.holds(made.spot);
    made.is_static = clang_getCursorLinkage(cursor) == CXLinkage_Internal;
    made.is_variadic = clang_Cursor_isVariadic(cursor) != 0;
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); ++i)
      made.parameters.push_back(variable(clang_Cursor_getArgument(cursor, i)));
    made.result = &new_variable(made.name, type(clang_getCursorResultType(cursor)), made.spot);
    made.has_returned = &new_variable("returned", int_type, made.spot);
    made.body = node(children_of(cursor).back());
    return &made;
  }

 private:
  Variable& new_variable(std::string name, const CType& type, const Spot& spot) {
    const auto id = static_cast<int>(unit_.variables.size());
    return unit_.variables.emplace_back(Variable{std::move(name), id, type, Variable::Storage::Local, spot});
  }

  const Variable* variable(CXCursor declaration) {
    Variable*& known = variables_[clang_getCanonicalCursor(declaration)];
    if (known != nullptr) return known;
    const CXCursor cursor = definition_of(declaration);
    known =
        &new_variable(taken(clang_getCursorSpelling(cursor)), {}, spot_of(clang_getCursorLocation(cursor)));
    Variable& made = *known;
    if (cursor.kind == CXCursor_ParmDecl) made.storage = Variable::Storage::Parameter;
    if (clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1) made.storage = Variable::Storage::Static;
    Cursors lengths = expressions_in(cursor);
    const CXCursor initializer = clang_Cursor_getVarDeclInitializer(cursor);
    const bool is_initialized = clang_Cursor_isNull(initializer) == 0;
    if (is_initialized && !lengths.empty()) lengths.pop_back();
    made.type = type(clang_getCursorType(cursor), lengths);
    if (is_initialized) made.initializer = node(initializer);
    return &made;
  }

  // `lengths` are those that are written in the declarator, which libclang lists innermost first.
  CType type(CXType written, std::span<const CXCursor> lengths = {}, bool is_const = false) {
    const CXType canonical = clang_getCanonicalType(written);
    CType made{.kind = kind_of(canonical), .spelling = Name(taken(clang_getTypeSpelling(canonical)))};
    made.is_const = is_const || clang_isConstQualifiedType(canonical) != 0;
    // libclang has no other way to see the qualifier in `x[restrict n]`.
    made.is_restrict =
        clang_isRestrictQualifiedType(canonical) != 0 || made.spelling.text().contains("[restrict");
    if (clang_isVolatileQualifiedType(canonical) != 0) made.kind = CType::Kind::Other;
    if (made.is_number()) made.bits = static_cast<int>(8 * clang_Type_getSizeOf(canonical));
    if (made.kind == CType::Kind::Pointer) {
      made.element = &unit_.types.emplace_back(type(clang_getPointeeType(canonical), lengths));
    } else if (made.kind == CType::Kind::Array) {
      const bool is_written = canonical.kind != CXType_IncompleteArray && !lengths.empty();
      if (canonical.kind == CXType_ConstantArray) made.length = number(clang_getArraySize(canonical));
      if (canonical.kind == CXType_VariableArray && is_written) made.length = node(lengths.back());
      if (is_written) lengths = lengths.first(lengths.size() - 1);
      made.element =
          &unit_.types.emplace_back(type(clang_getArrayElementType(canonical), lengths, made.is_const));
    }
    return made;
  }

  const Node* number(int64_t value, const CType& type = long_type) {
    return &unit_.nodes.emplace_back(Node{.kind = Kind::Number, .type = type, .number = integer(value)});
  }

  const Node* node(CXCursor cursor) {
    const Cursors children = children_of(cursor);
    if (depth_ < deepest_syntax && is_wrapper(cursor, children)) return nested(children.back());
    Node& made =
        unit_.nodes.emplace_back(Node{.spot = start_of(cursor), .end_offset = end_of(cursor).offset});
    if (depth_ >= deepest_syntax) {
      unsupported(made, fmt::format("code that is nested more than {} deep", deepest_syntax));
    } else if (clang_isExpression(cursor.kind) != 0) {
      made.type = type(clang_getCursorType(cursor));
      read_expression(made, cursor, children);
    } else {
      read_statement(made, cursor, children);
    }
    return &made;
  }

  const Node* nested(CXCursor cursor) {
    ++depth_;
    const Node* made = node(cursor);
    --depth_;
    return made;
  }

  // Parentheses, a label, or an attribute such as `#pragma unroll` gives.
  static bool is_wrapper(CXCursor cursor, const Cursors& children) {
    return !children.empty() && (cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_LabelStmt ||
                                 cursor.kind == CXCursor_UnexposedStmt);
  }

  void fill(Node& made, Kind kind, std::span<const CXCursor> children) {
    made.kind = kind;
    for (const CXCursor& child : children) {
      if (clang_isExpression(child.kind) != 0 || clang_isStatement(child.kind) != 0)
        made.parts.push_back(nested(child));
    }
  }

  void unsupported(Node& made, std::string what, std::span<const CXCursor> children = {}) {
    fill(made, Kind::Unsupported, children);
    made.text = std::move(what);
  }

  void read_statement(Node& made, CXCursor cursor, const Cursors& children) {
    switch (cursor.kind) {
      case CXCursor_NullStmt:
      case CXCursor_CompoundStmt: return fill(made, Kind::Block, children);
      case CXCursor_IfStmt: return fill(made, Kind::If, children);
      case CXCursor_ContinueStmt: return fill(made, Kind::Continue, children);
      case CXCursor_ReturnStmt: return fill(made, Kind::Return, children);
      case CXCursor_ForStmt: return read_for(made, children);
      case CXCursor_DeclStmt:
        for (const CXCursor& child : children) {
          if (child.kind == CXCursor_VarDecl) read_declaration(made, *variable(child));
        }
        return;
      case CXCursor_DoStmt:
        // The usual wrapping of a macro's statements.
        if (runs_once(children)) return fill(made, Kind::Block, {children.data(), 1});
        [[fallthrough]];
      case CXCursor_WhileStmt: made.is_loop = true; [[fallthrough]];
      default: unsupported(made, construct_name(cursor), children);
    }
  }

  static bool runs_once(const Cursors& body_and_test) {
    const CXCursor test = body_and_test.back();
    return test.kind == CXCursor_IntegerLiteral && constant_value(test).as_int() == 0 &&
           !continues(body_and_test.front());
  }

  static bool continues(CXCursor cursor) {
    if (cursor.kind == CXCursor_ContinueStmt) return true;
    return cursor.kind != CXCursor_ForStmt && std::ranges::any_of(children_of(cursor), continues);
  }

  void read_declaration(Node& block, const Variable& declared) {
    if (declared.storage == Variable::Storage::Static) return;
    Node& made =
        unit_.nodes.emplace_back(Node{.kind = Kind::Declare, .spot = declared.spot, .variable = &declared});
    made.end_offset = block.end_offset;
    for (const CType* level = &declared.type; level != nullptr; level = level->element) {
      if (level->length != nullptr) made.parts.push_back(level->length);
    }
    if (declared.initializer != nullptr) made.parts.push_back(declared.initializer);
    block.parts.push_back(&made);
  }

  // libclang leaves out the parts that are missing, so the semicolons must say which the others are.
  void read_for(Node& made, const Cursors& children) {
    made.is_loop = true;
    made.variable = &new_variable("continued", int_type, made.spot);
    fill(made, Kind::For, children);
    if (made.parts.size() == 4) return;
    const std::vector<Word> header = file_.words_between(made.spot, made.parts.back()->spot.offset);
    if (header.empty() || header[0].text != "for")
      return unsupported(made, "a for loop that a macro writes with a part left out");
    const Node* nothing = &unit_.nodes.emplace_back(Node{.spot = made.spot});
    std::vector<const Node*> parts = {nothing, nothing, nothing, made.parts.back()};
    for (const Node* part : std::span(made.parts).first(made.parts.size() - 1)) {
      const auto semicolons = std::ranges::count_if(
          header, [&](const Word& word) { return word.text == ";" && word.spot.offset < part->spot.offset; });
      parts[std::min<ptrdiff_t>(semicolons, 2)] = part;
    }
    made.parts = std::move(parts);
  }

  void read_expression(Node& made, CXCursor cursor, const Cursors& children) {
    switch (cursor.kind) {
      case CXCursor_IntegerLiteral:
      case CXCursor_FloatingLiteral:
      case CXCursor_CharacterLiteral:
      case CXCursor_UnaryExpr: return read_constant(made, cursor);
      case CXCursor_DeclRefExpr: return read_name(made, cursor);
      case CXCursor_UnaryOperator: return read_unary(made, cursor, children);
      case CXCursor_BinaryOperator:
      case CXCursor_CompoundAssignOperator: return read_binary(made, cursor, children);
      case CXCursor_ConditionalOperator: return fill(made, Kind::Conditional, children);
      case CXCursor_InitListExpr: return fill(made, Kind::List, children);
      case CXCursor_CallExpr: return read_call(made, cursor, children);
      case CXCursor_StmtExpr: return read_statement_expression(made, cursor, children);
      case CXCursor_ArraySubscriptExpr: {
        Node& sum = unit_.nodes.emplace_back(Node{.spot = made.spot, .text = "+"});
        fill(sum, Kind::Binary, children);
        sum.type = sum[sum[0].type.has_elements() ? 0 : 1].type;
        made.kind = Kind::Deref;
        made.parts = {&sum};
        return;
      }
      case CXCursor_CStyleCastExpr: {
        const Cursors parts = expressions_in(cursor);
        made.type = type(clang_getCursorType(cursor), std::span(parts).first(parts.size() - 1));
        made.text = "cast";
        return fill(made, Kind::Convert, {&parts.back(), 1});
      }
      default: break;
    }
    // An implicit conversion has no kind of its own, but it alone covers no more text than its operand.
    const bool converts =
        cursor.kind == CXCursor_UnexposedExpr && children.size() == 1 &&
        clang_equalRanges(clang_getCursorExtent(cursor), clang_getCursorExtent(children[0])) != 0;
    return converts ? fill(made, Kind::Convert, children)
                    : unsupported(made, construct_name(cursor), children);
  }

  // `({ T x = a, y = b; x > y ? x : y; })`, as macros use it.
  void read_statement_expression(Node& made, CXCursor cursor, const Cursors& children) {
    const Cursors statements = children_of(children.back());
    const auto is_plain = [](CXCursor each) {
      return each.kind == CXCursor_DeclStmt || clang_isExpression(each.kind) != 0;
    };
    if (statements.empty() || clang_isExpression(statements.back().kind) == 0 ||
        !std::ranges::all_of(statements, is_plain))
      return unsupported(made, construct_name(cursor), children);
    Node& before = unit_.nodes.emplace_back(Node{.spot = made.spot});
    fill(before, Kind::Block, std::span(statements).first(statements.size() - 1));
    made.parts = {&before};
    fill(made, Kind::Comma, {&statements.back(), 1});
  }

  void read_constant(Node& made, CXCursor cursor) {
    made.kind = Kind::Number;
    made.number = constant_value(cursor);
    if (!made.number) unsupported(made, construct_name(cursor));
  }

  void read_name(Node& made, CXCursor cursor) {
    const CXCursor declaration = clang_getCursorReferenced(cursor);
    if (declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_ParmDecl)
      return read_constant(made, cursor);
    made.kind = Kind::Variable;
    made.variable = variable(declaration);
  }

  void read_unary(Node& made, CXCursor cursor, const Cursors& children) {
    const CXUnaryOperatorKind op = clang_getCursorUnaryOperatorKind(cursor);
    made.text = taken(clang_getUnaryOperatorKindSpelling(op));
    if (made.text == "++" || made.text == "--") {
      fill(made, Kind::Assign, children);
      made.parts.push_back(number(1, int_type));
      made.text.pop_back();
      made.is_postfix = op == CXUnaryOperator_PostInc || op == CXUnaryOperator_PostDec;
    } else if (op == CXUnaryOperator_Deref || op == CXUnaryOperator_AddrOf) {
      fill(made, op == CXUnaryOperator_Deref ? Kind::Deref : Kind::AddressOf, children);
    } else if (op == CXUnaryOperator_Extension) {
      fill(made, Kind::Convert, children);
    } else if (made.text.size() == 1) {
      fill(made, Kind::Unary, children);
    } else {
      unsupported(made, "the operator " + made.text, children);
    }
  }

  void read_binary(Node& made, CXCursor cursor, const Cursors& children) {
    made.text = taken(clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(cursor)));
    const bool assigns = made.text == "=" || cursor.kind == CXCursor_CompoundAssignOperator;
    if (assigns) made.text.pop_back();
    fill(made, assigns ? Kind::Assign : made.text == "," ? Kind::Comma : Kind::Binary, children);
  }

  void read_call(Node& made, CXCursor cursor, const Cursors& children) {
    CXCursor target = children[0];
    while (target.kind == CXCursor_UnexposedExpr || target.kind == CXCursor_ParenExpr)
      target = children_of(target).at(0);
    const CXCursor declaration = clang_getCursorReferenced(target);
    if (target.kind != CXCursor_DeclRefExpr || declaration.kind != CXCursor_FunctionDecl)
      return unsupported(made, construct_name(cursor), children);
    made.callee = routine(declaration);
    // INFINITY, NAN and HUGE_VAL.
    for (const char* builtin : {"__builtin_inf", "__builtin_nan", "__builtin_huge_val"}) {
      if (made.callee->name.starts_with(builtin)) return read_constant(made, cursor);
    }
    fill(made, Kind::Call, std::span(children).subspan(1));
  }

  const ParsedFile& file_;
  Unit& unit_;
  ByDeclaration<Routine*> routines_;
  ByDeclaration<Variable*> variables_;
  int depth_ = 0;
};

}  // namespace

std::unique_ptr<Unit> read_unit(const std::string& path, const ImportOptions& options) {
  const ParsedFile file(path, options);
  auto unit = std::make_unique<Unit>();
  unit->file = file.name();
  unit->scops = file.scops();
  Reader reader(file, *unit);
  for (const CXCursor& cursor : children_of(file.root())) {
    if (cursor.kind != CXCursor_FunctionDecl || clang_isCursorDefinition(cursor) == 0) continue;
    // A function of a header is read only if it is called, or asked for.
    if (file.holds(start_of(cursor)) || taken(clang_getCursorSpelling(cursor)) == options.function)
      reader.routine(cursor);
  }
  return unit;
}

}  // namespace nestsmith::c_import
