// Inputs as JSON and as .npy files.

#include <nestsmith/ir/run/inputs.h>
#include <nestsmith/ir/run/outputs.h>
#include <nestsmith/ir/text/parse.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "harnesses.h"

namespace nestsmith::parsers {
namespace {

const Kernel& kernel_with_inputs() {
  static const Kernel kernel = parse_kernel(inputs_kernel);
  return kernel;
}

Arguments read_from(const std::string& source) {
  static const Arguments seeded = seeded_arguments(kernel_with_inputs(), 1);
  Arguments arguments = seeded;
  read_inputs(kernel_with_inputs(), {&source, 1}, arguments);
  return arguments;
}

// Through a file in the current folder, as a user's would come.
std::optional<Arguments> accepted(const std::string& file, std::string_view bytes) {
  std::remove(file.c_str());  // truncating it would wait for the disk
  std::ofstream(file, std::ios::binary) << bytes;
  try {
    return read_from(file);
  } catch (const Error& error) {
    require_readable(error.what());
    return std::nullopt;
  }
}

void require_round_trip(const Arguments& arguments) {
  const std::string json = arguments_json(kernel_with_inputs(), arguments);
  const Arguments again = read_from(json);
  for (size_t i = 0; i < arguments.size(); ++i) {
    require(!first_difference(again[i].type(), arguments[i].data(), again[i].data(), again[i].cells()),
            "inputs read back from the JSON that is written for them", json);
  }
}

void flatten(const nlohmann::json& value, std::vector<double>& numbers) {
  if (value.is_array()) {
    for (const nlohmann::json& element : value) flatten(element, numbers);
  } else {
    numbers.push_back(value.is_string() ? std::stod(value.get<std::string>()) : value.get<double>());
  }
}

// The reader streams, and rounds once. A plain tree of doubles is a second opinion, to within an f32's
// rounding.
void require_values_of(std::string_view text, const Arguments& arguments) {
  const auto read = nlohmann::json::parse(arguments_json(kernel_with_inputs(), arguments));
  const auto given = nlohmann::json::parse(text);
  for (const auto& [name, value] : given.items()) {
    std::vector<double> wanted;
    std::vector<double> got;
    flatten(value, wanted);
    flatten(read.at(name), got);
    const auto is_near = [](double a, double b) {
      return a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= 1e-7 * std::abs(a) + 1e-45;
    };
    require(std::ranges::equal(wanted, got, is_near), "each cell has the value that was given", name);
  }
}

}  // namespace

bool try_json(std::string_view text) {
  if (const std::optional<Arguments> arguments = accepted("inputs.json", text)) {
    require_round_trip(*arguments);
    require_values_of(text, *arguments);
  }
  return true;
}

bool try_npy(std::string_view bytes) {
  if (bytes.empty()) return false;
  const std::vector<Buffer>& buffers = kernel_with_inputs()->arguments;
  const Name name = buffers[static_cast<unsigned char>(bytes[0]) % buffers.size()].name;
  if (const std::optional<Arguments> arguments = accepted(name.str() + ".npy", bytes.substr(1))) {
    require_round_trip(*arguments);
  }
  return true;
}

}  // namespace nestsmith::parsers
