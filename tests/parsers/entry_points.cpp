// What libFuzzer calls. `--parser=NAME`, which it ignores, picks the harness.

#include <nestsmith/ir/random.h>
#include <nestsmith/ir/text/lexer.h>
#include <nestsmith/transforms/step_list.h>

#include <algorithm>
#include <cstdio>

#include "harnesses.h"

namespace nestsmith::parsers {
namespace {

using Harness = bool (*)(std::string_view);

Harness chosen_harness = nullptr;

Harness harness_for(std::string_view argument) {
  if (argument == "--parser=kernel") return try_kernel;
  if (argument == "--parser=steps") return try_steps;
  if (argument == "--parser=json") return try_json;
  return argument == "--parser=npy" ? try_npy : nullptr;
}

constexpr auto edge_numbers = std::to_array<std::string_view>({"0",
                                                               "1",
                                                               "2",
                                                               "3",
                                                               "-1",
                                                               "16",
                                                               "64",
                                                               "65",
                                                               "256",
                                                               "65536",
                                                               "2147483647",
                                                               "-2147483647",
                                                               "2147483648",
                                                               "4294967296",
                                                               "4611686018427387904",
                                                               "9223372036854775807",
                                                               "-9223372036854775808",
                                                               "18446744073709551615",
                                                               "0x8000000000000000",
                                                               "-0.0",
                                                               "1e39",
                                                               "1e-46",
                                                               "1e308",
                                                               "5e-324"});

// Replaces a token from `start` on: a number by an extreme one, and any other by one of its kind. Far more
// of these stay valid than of the changes to bytes. False if there is no token to replace.
bool replace_token(std::string& text, size_t start, Random& random) {
  const std::string_view whole = text;
  const std::string_view part = whole.substr(start);
  try {
    const Tokens tokens(part);
    const Token old = random.pick(tokens.all());
    if (old.kind >= Token::Kind::LineEnd) return false;
    std::vector<std::string_view> choices;
    if (old.kind == Token::Kind::Integer || old.kind == Token::Kind::Real) {
      choices.assign(edge_numbers.begin(), edge_numbers.end());
    } else {
      for (const Token& token : tokens.all()) {
        if (token.kind == old.kind) choices.push_back(token.text);
      }
    }
    text.replace(old.text.data() - whole.data(), old.text.size(), std::string(random.pick(choices)));
    return true;
  } catch (const Error&) {
    return false;
  }
}

// Keywords are contextual, so each is a valid name, and so is what the printer or a step might make up.
std::vector<std::string_view> awkward_names() {
  std::vector<std::string_view> names(keywords.begin(), keywords.end());
  names.insert(names.end(), {"s0", "s1", "s0_2", "i_2", "i_3", "_", "_2", "e1", "min", "max", "f32"});
  for (const StepKind& kind : StepList::builtin().kinds()) {
    for (const Field& field : kind.make()->fields()) {
      if (!field.keyword.empty()) names.push_back(field.keyword);
    }
  }
  return names;
}

// Everywhere, so that the kernel and its script still agree.
bool rename_awkwardly(std::string& text, Random& random) {
  static const std::vector<std::string_view> names = awkward_names();
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::vector<std::string> pieces;
  for (size_t at = 0; at < text.size(); ++at) {
    if (at == 0 || in_word(text[at]) != in_word(text[at - 1])) pieces.emplace_back();
    pieces.back() += text[at];
  }
  const std::string old = pieces.empty() ? "" : random.pick(pieces);
  if (!is_identifier(old)) return false;
  const std::string_view name = random.pick(names);
  text.clear();
  for (const std::string& piece : pieces) text += piece == old ? name : piece;
  return true;
}

}  // namespace
}  // namespace nestsmith::parsers

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer fixes these.
extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  using namespace nestsmith::parsers;
  for (const char* argument : std::span(*arguments, *count)) {
    if (const Harness harness = harness_for(argument)) chosen_harness = harness;
  }
  if (chosen_harness != nullptr) return 0;
  static_cast<void>(std::fputs("Give --parser=kernel, steps, json or npy.\n", stderr));
  std::exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return nestsmith::parsers::chosen_harness({reinterpret_cast<const char*>(data), size}) ? 0 : -1;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  using namespace nestsmith::parsers;
  nestsmith::Random random(seed);
  std::string text(data, data + size);
  // The kernel before a script is long, and would otherwise draw most of the changes.
  const size_t separator = text.find(script_separator);
  const size_t start =
      separator != std::string::npos && random.percent(70) ? separator + script_separator.size() : 0;
  const bool changed = random.percent(30) ? rename_awkwardly(text, random)
                                          : random.percent(60) && replace_token(text, start, random);
  if (changed && text.size() <= max_size) {
    std::ranges::copy(text, data);
    return text.size();
  }
  return start < max_size ? start + LLVMFuzzerMutate(data + start, size - start, max_size - start) : size;
}
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
