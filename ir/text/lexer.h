#pragma once
// The tokens of kernels and scripts, and a cursor over them.

#include <nestsmith/ir/error.h>

#include <vector>

namespace nestsmith {

struct Token {
  enum class Kind : uint8_t { Word, Integer, Real, Symbol, LineEnd, End };

  Kind kind;
  std::string_view text;
  Location where;

  [[nodiscard]] bool is_word() const { return kind == Kind::Word; }
  // As an error message names it.
  [[nodiscard]] std::string description() const;
};

// Errors carry a Location; the caller adds the file. A `;` is a line end, and line ends in brackets are
// spaces.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  [[nodiscard]] std::span<const Token> all() const { return tokens_; }
  [[nodiscard]] size_t position() const { return position_; }
  void seek(size_t position) { position_ = position; }

  [[nodiscard]] const Token& peek(size_t ahead = 0) const;
  [[nodiscard]] bool at(std::string_view text, size_t ahead = 0) const { return peek(ahead).text == text; }
  [[nodiscard]] bool at_line_end() const { return peek().kind >= Token::Kind::LineEnd; }
  [[nodiscard]] bool at_end() const { return peek().kind == Token::Kind::End; }

  const Token& next();
  bool accept(std::string_view text);
  const Token& expect(std::string_view text);
  const Token& word(std::string_view what);
  // A decimal integer, with or without a minus sign.
  int64_t whole_number(std::string_view what);
  void skip_line_ends();

  // Calls `item` for each element of a list between commas, up to the bracket that closes the one just read.
  template <class Item>
  void list_until(std::string_view closer, const Item& item) {
    const Token& opener = tokens_[position_ - 1];
    while (!at(closer)) {
      item();
      if (!accept(",")) break;
    }
    close(opener, closer);
  }
  void close(const Token& opener, std::string_view closer);

  // Throws "expected WHAT, found ...", with the nearest of `words` if one is close.
  [[noreturn]] void fail_expecting(std::string_view what, std::span<const std::string_view> words = {}) const;

 private:
  std::vector<Token> tokens_;
  size_t position_ = 0;
};

bool is_identifier(std::string_view text);
// inf, nan, true and false.
bool is_literal_word(std::string_view text);
// A type or a built-in function.
bool is_builtin_name(std::string_view text);

}  // namespace nestsmith
