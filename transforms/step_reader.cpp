#include <fmt/format.h>
#include <nestsmith/ir/text/expr_parser.h>
#include <nestsmith/ir/verify.h>
#include <nestsmith/transforms/step_reader.h>

#include <algorithm>

namespace nestsmith {
namespace {

class FieldReader {
 public:
  FieldReader(Tokens& tokens, WrittenStep& written)
      : tokens_(tokens), written_(written), fields_(written.step->fields()) {}

  // Required arguments come in order, and optional ones in any.
  void read_all() {
    for (const Field& field : fields_) {
      if (!field.optional) read(field);
    }
    while (!tokens_.at_line_end()) {
      const auto found =
          std::ranges::find_if(fields_, [&](const Field& f) { return is_open(f) && tokens_.at(f.keyword); });
      if (found == fields_.end()) {
        std::vector<std::string_view> keywords;
        for (const Field& field : fields_) keywords.push_back(field.keyword);
        tokens_.fail_expecting("the end of the step", keywords);
      }
      read(*found);
    }
  }

 private:
  [[nodiscard]] size_t index_of(const Field& field) const { return &field - fields_.data(); }
  [[nodiscard]] bool is_open(const Field& field) const {
    return !field.keyword.empty() && ((done_ >> index_of(field)) & 1U) == 0;
  }

  void read(const Field& field) {
    done_ |= 1U << index_of(field);
    if (!field.keyword.empty()) tokens_.expect(field.keyword);
    std::visit([&](auto* slot) { read(field, *slot); }, field.slot);
  }

  // A loop may be called `by` or `tail`, so a keyword ends a list only if what follows it fits.
  [[nodiscard]] bool at_keyword() const {
    return std::ranges::any_of(fields_, [&](const Field& field) {
      if (!is_open(field) || !tokens_.at(field.keyword)) return false;
      if (field.meaning == Meaning::Flag) return true;
      const bool numeric =
          std::holds_alternative<Numbers*>(field.slot) || std::holds_alternative<int64_t*>(field.slot);
      if (numeric && field.meaning != Meaning::Choice) return !tokens_.peek(1).is_word();
      return tokens_.peek(1).is_word() && !tokens_.at(field.keyword, 1);
    });
  }

  void read(const Field& field, Name& name, size_t element = 0) {
    const Token& token = tokens_.word("a name");
    name = Name(token.text);
    if (field.meaning == Meaning::NewName) {
      located(token.where, [&] { verify_name(name); });
    } else if (tokens_.accept("*")) {
      written_.stars.push_back({index_of(field), element});
    }
  }

  void read(const Field& field, Names& names) {
    do {
      const size_t element = names.size();
      read(field, names.emplace_back(), element);
    } while (tokens_.accept(",") || (tokens_.peek().is_word() && !at_keyword()));
  }

  void read(const Field& field, int64_t& number) {
    const Location where = tokens_.peek().where;
    if (field.meaning == Meaning::Choice) {
      const std::vector<std::string_view> words = field.choices();
      number = std::ranges::find(words, tokens_.peek().text) - words.begin();
      if (number == std::ssize(words))
        tokens_.fail_expecting(fmt::format("one of {}", fmt::join(words, ", ")), words);
      tokens_.next();
      return;
    }
    number = tokens_.whole_number("a whole number");
    const int64_t lowest = field.meaning == Meaning::Offset   ? -limits::size_value
                           : field.meaning == Meaning::Factor ? 1
                                                              : 0;
    if (field.meaning == Meaning::Width) located(where, [&] { verify_vector_width(number); });
    if (number < lowest || number > limits::size_value) {
      throw Error(fmt::format("this number must be from {} to {}", lowest, limits::size_value), where);
    }
  }

  void read(const Field& field, Numbers& numbers) {
    do {
      read(field, numbers.emplace_back());
    } while (tokens_.accept(",") || !(tokens_.peek().is_word() || tokens_.at_line_end()));
  }

  static void read(const Field&, bool& flag) { flag = true; }

  Tokens& tokens_;
  WrittenStep& written_;
  Fields fields_;
  unsigned done_ = 0;
};

}  // namespace

WrittenStep read_step(Tokens& tokens, const StepList& steps) {
  const StepKind* kind = steps.find(tokens.peek().text);
  if (kind == nullptr) {
    std::vector<std::string_view> names;
    for (const StepKind& each : steps.kinds()) names.push_back(each.info.name);
    tokens.fail_expecting("a step", names);
  }
  WrittenStep written{kind->make(), {}, tokens.next().where};
  try {
    FieldReader(tokens, written).read_all();
  } catch (const Error& error) {
    throw Error(fmt::format("{} (usage: {})", error.what(), kind->usage()), error.where);
  }
  return written;
}

}  // namespace nestsmith
