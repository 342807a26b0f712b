#pragma once
// What each name in the source means at the parser's position.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/text/lexer.h>

#include <unordered_map>

namespace nestsmith {

struct Symbol {
  enum class Kind : uint8_t { Size, Local, Buffer };

  Kind kind;
  Expr value;  // of a size or a local: its Var
  Buffer buffer;
};

struct Signature {
  std::vector<Parameter> parameters;
  Type result;
};

class Symbols {
 public:
  void push(std::string_view text, Symbol symbol) {
    by_text_[text].push_back(std::move(symbol));
    order_.push_back(text);
  }

  [[nodiscard]] size_t depth() const { return order_.size(); }
  void pop_to(size_t depth) {
    for (; order_.size() > depth; order_.pop_back()) by_text_[order_.back()].pop_back();
  }

  [[nodiscard]] const Symbol* find(std::string_view text) const {
    const auto found = by_text_.find(text);
    return found == by_text_.end() || found->second.empty() ? nullptr : &found->second.back();
  }

  // Throws Error if the name is not in scope.
  [[nodiscard]] const Symbol& resolve(const Token& name) const {
    if (const Symbol* symbol = find(name.text)) return *symbol;
    const std::string cause = by_text_.contains(name.text) ? name.description() + " is not in scope here"
                                                           : "unknown name " + name.description();
    throw Error(cause + suggestion(name.text, order_), name.where);
  }

  std::unordered_map<std::string_view, Signature> functions;

 private:
  std::unordered_map<std::string_view, std::vector<Symbol>> by_text_;
  std::vector<std::string_view> order_;
};

}  // namespace nestsmith
