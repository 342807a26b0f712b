// Reads a JSON object of inputs straight into their tensors, so that a large file needs no tree.

#include <fmt/format.h>
#include <nestsmith/ir/printable.h>
#include <nestsmith/ir/run/input_formats.h>

#include <charconv>
#include <nlohmann/json.hpp>

namespace nestsmith {
namespace {

class InputReader final : public nlohmann::json::json_sax_t {
 public:
  InputReader(const std::filesystem::path& folder, const TensorLookup& lookup)
      : folder_(folder), lookup_(lookup) {}

  bool start_object(size_t /*elements*/) override {
    if (std::exchange(started_, true)) unexpected("an object");
    return true;
  }
  bool end_object() override { return true; }

  bool key(std::string& name) override {
    tensor_ = &lookup_(name);
    name_ = name;
    count_ = 0;
    nested_ = false;
    return true;
  }

  bool start_array(size_t /*elements*/) override {
    if (tensor_ == nullptr) unexpected("an array");
    if (!lengths_.empty()) {
      if (lengths_.size() >= tensor_->shape().size()) wrong_shape("the arrays nest too deeply");
      if (!std::exchange(nested_, true) && count_ > 0) wrong_shape("numbers and arrays are mixed");
      ++lengths_.back();
    }
    lengths_.push_back(0);
    return true;
  }

  bool end_array() override {
    const int64_t length = lengths_.back();
    lengths_.pop_back();
    if (!nested_) return check_count();
    if (length != tensor_->shape()[lengths_.size()]) {
      wrong_shape(fmt::format("an array for dimension {} has length {}", lengths_.size(), length));
    }
    return true;
  }

  // The parser gives other numbers without a sign to number_unsigned, so zero here was written as -0.
  bool number_integer(int64_t value) override {
    return number(value == 0 ? -0.0L : static_cast<long double>(value));
  }
  bool number_unsigned(uint64_t value) override { return number(static_cast<long double>(value)); }

  // The text is read again at the cell's precision: going through a double could round twice.
  bool number_float(double value, const std::string& text) override {
    const auto reread = [&](auto exact) {
      const bool fits = std::from_chars(text.data(), text.data() + text.size(), exact).ec == std::errc();
      return number(fits ? static_cast<long double>(exact) : value);
    };
    if (tensor_ == nullptr || tensor_->type() == Type::F64) return number(value);
    return tensor_->type() == Type::F32 ? reread(0.0F) : reread(0.0L);
  }

  bool string(std::string& text) override {
    using Limits = std::numeric_limits<long double>;
    if (text == "nan") return number(Limits::quiet_NaN());
    if (text == "inf") return number(Limits::infinity());
    if (text == "-inf") return number(-Limits::infinity());
    const bool is_path = text.ends_with(".npy") &&
                         std::ranges::none_of(text, [](unsigned char c) { return std::iscntrl(c) != 0; });
    if (tensor_ == nullptr || !lengths_.empty() || !is_path) {
      unexpected(fmt::format("the string \"{:.40}\"", printable(text)));
    }
    std::error_code ignored;
    const std::filesystem::path beside = folder_ / text;
    in_context(name_ + ": " + text,
               [&] { read_npy(exists(beside, ignored) ? beside : std::filesystem::path(text), *tensor_); });
    return true;
  }

  bool null() override { unexpected("null"); }
  bool boolean(bool value) override { unexpected(value ? "true" : "false"); }
  bool binary(binary_t& /*value*/) override { unexpected("binary data"); }

  bool parse_error(size_t /*position*/, const std::string& token,
                   const nlohmann::json::exception& error) override {
    // The message opens with the exception's name in brackets.
    const std::string_view message = error.what();
    const bool bare_word = token.ends_with('N') || token.ends_with('I');
    throw Error(fmt::format("not valid JSON: {:.300}{}", printable(message.substr(message.find(' ') + 1)),
                            bare_word ? R"(; write "nan", "inf" and "-inf" as strings)" : ""));
  }

 private:
  bool number(long double value) {
    if (tensor_ == nullptr) unexpected("a number");
    if (nested_ && lengths_.size() != tensor_->shape().size())
      wrong_shape("a number stands where an array should");
    if (count_ < tensor_->cells()) in_context(name_, [&] { set_input_cell(*tensor_, count_, value); });
    ++count_;
    if (lengths_.empty()) return check_count();
    ++lengths_.back();
    return true;
  }

  bool check_count() {
    if (count_ == tensor_->cells()) return true;
    wrong_shape(fmt::format("it needs {} value{} and has {}", tensor_->cells(),
                            tensor_->cells() == 1 ? "" : "s", count_));
  }

  [[noreturn]] void wrong_shape(std::string_view cause) const {
    throw Error(fmt::format("{} is {}, but {}", name_, type_text(*tensor_), cause));
  }

  [[noreturn]] void unexpected(std::string_view found) const {
    if (tensor_ == nullptr)
      throw Error(fmt::format(R"(expected an object such as {{"A": [1, 2]}}, not {})", found));
    throw Error(fmt::format(R"({}: expected a number, "nan", "inf", "-inf", an array or a .npy path, not {})",
                            name_, found));
  }

  const std::filesystem::path& folder_;
  const TensorLookup& lookup_;
  bool started_ = false;
  std::string name_;
  Tensor* tensor_ = nullptr;
  int64_t count_ = 0;
  bool nested_ = false;
  std::vector<int64_t> lengths_;  // of the open arrays, so far
};

}  // namespace

void read_json_inputs(std::istream& in, const std::filesystem::path& folder, const TensorLookup& lookup) {
  InputReader reader(folder, lookup);
  nlohmann::json::sax_parse(in, &reader);
}

}  // namespace nestsmith
