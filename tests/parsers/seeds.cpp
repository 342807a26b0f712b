// Writes each harness's first inputs to FOLDER/NAME/corpus, and its dictionary to FOLDER/NAME/words.

#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/run/outputs.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/write_file.h>
#include <nestsmith/kernels/builtin.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "harnesses.h"

namespace nestsmith::parsers {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t generated_seeds = 400;
constexpr size_t longest_generated_seed = 900;

class Seeds {
 public:
  explicit Seeds(fs::path folder) : folder_(std::move(folder)) { fs::create_directories(folder_ / "corpus"); }

  void add(const std::string& input) {
    write_file(folder_ / "corpus" / fmt::format("seed-{}", count_++), input);
  }

  // Between spaces.
  void add_words(std::string_view text) {
    std::istringstream stream{std::string(text)};
    for (std::string word; stream >> word;) words_.insert(word);
  }

  void write_dictionary() const {
    std::string text;
    for (const std::string& word : words_) {
      text += '"';
      for (const unsigned char c : word) text += fmt::format("\\x{:02x}", c);
      text += "\"\n";
    }
    write_file(folder_ / "words", text);
  }

 private:
  fs::path folder_;
  std::set<std::string> words_;
  int count_ = 0;
};

std::vector<Kernel> seed_kernels() {
  std::vector<Kernel> kernels;
  for (const BuiltinKernel& builtin : builtin_kernels()) kernels.push_back(builtin.kernel());
  for (uint64_t seed = 0; seed < generated_seeds; ++seed) {
    const Kernel kernel = generate_kernel(seed);
    if (to_string(kernel).size() <= longest_generated_seed) kernels.push_back(kernel);
  }
  return kernels;
}

void write_kernel_seeds(Seeds seeds) {
  for (const BuiltinKernel& builtin : builtin_kernels()) seeds.add(std::string(builtin.text));
  // Only steps bring in marks.
  for (const Kernel& kernel : seed_kernels())
    seeds.add(to_string(randomize(kernel, kernel.hash(), 2).kernel()));
  seeds.add_words("true false inf nan -> .. += -= *= /= &= |= ^= min= max= 0x s0: _2");
  seeds.add_words(fmt::format("{} {} {}", fmt::join(type_names, " "), fmt::join(keywords, " "),
                              fmt::join(stage_names, " ")));
  for (const OpInfo& op : all_ops()) seeds.add_words(op.text);
  seeds.write_dictionary();
}

void write_step_seeds(Seeds seeds, const fs::path& examples) {
  const auto add = [&](const Kernel& kernel, const std::string& script) {
    seeds.add(fmt::format("{}{}{}", to_string(kernel), script_separator, script));
  };
  for (const Kernel& kernel : seed_kernels()) {
    for (uint64_t draw = 0; draw < 2; ++draw)
      add(kernel, randomize(kernel, kernel.hash() + draw, 3).script());
  }
  // An example is named after its kernel.
  for (const fs::path& path : fs::directory_iterator(examples)) {
    const std::string name = path.stem();
    const BuiltinKernel* builtin = find_builtin_kernel(name.substr(0, name.find('_')));
    if (builtin != nullptr && path.extension() == ".steps") add(builtin->kernel(), Source::read(path).text);
  }
  for (const StepKind& kind : StepList::builtin().kinds()) {
    std::string usage = kind.usage();
    std::ranges::replace_if(usage, [](char c) { return c != '_' && (c < 'a' || c > 'z'); }, ' ');
    seeds.add_words(usage);
  }
  seeds.add_words("* , ; _2 s0 s1");
  seeds.write_dictionary();
}

std::string nested_json(const Tensor& tensor, size_t dim, int64_t& cell) {
  if (dim == tensor.shape().size()) return to_json(tensor.type(), tensor.get(cell++));
  std::vector<std::string> parts;
  for (int64_t i = 0; i < tensor.shape()[dim]; ++i) parts.push_back(nested_json(tensor, dim + 1, cell));
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string npy_file(const Tensor& tensor, bool fortran_order) {
  const char kind = name_of(tensor.type()).front();
  const std::string header =
      fmt::format("{{'descr': '<{}{}', 'fortran_order': {}, 'shape': ({}), }}\n", kind,
                  bytes_of(tensor.type()), fortran_order ? "True" : "False", fmt::join(tensor.shape(), ", "));
  const auto* cells = static_cast<const char*>(tensor.data());
  return fmt::format("\x93NUMPY\x01{0}{1}{0}{2}", '\0', static_cast<char>(header.size()), header) +
         std::string(cells, cells + tensor.bytes());
}

void write_input_seeds(Seeds json, Seeds npy) {
  const Kernel kernel = parse_kernel(inputs_kernel);
  const Arguments arguments = seeded_arguments(kernel, 2);
  json.add(arguments_json(kernel, arguments));
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Name name = kernel->arguments[i].name;
    int64_t cell = 0;
    json.add(fmt::format(R"({{"{}": {}}})", name, nested_json(arguments[i], 0, cell)));
    json.add_words(fmt::format(R"("{}":)", name));
    for (const bool fortran : {false, true}) npy.add(static_cast<char>(i) + npy_file(arguments[i], fortran));
  }
  json.add_words(
      R"("nan" "inf" "-inf" "a.npy" "N" null true NaN Infinity -0 e-46 e39 e400 .0 \u0000 \u001b [] {})");
  npy.add_words("'descr': 'fortran_order': 'shape': True False <f2 >f4 =f8 |b1 |u1 >i2 <u4 >u8 <i8 (6,) 3L");
  json.write_dictionary();
  npy.write_dictionary();
}

}  // namespace
}  // namespace nestsmith::parsers

int main(int count, char** arguments) try {
  using namespace nestsmith::parsers;
  if (count != 3) throw nestsmith::Error("usage: parser_seeds FOLDER EXAMPLES");
  const std::filesystem::path folder = arguments[1];
  write_kernel_seeds(Seeds(folder / "kernel"));
  write_step_seeds(Seeds(folder / "steps"), arguments[2]);
  write_input_seeds(Seeds(folder / "json"), Seeds(folder / "npy"));
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 2;
}
