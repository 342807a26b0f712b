#pragma once
// The readers behind read_inputs(). Each throws an Error that leaves naming the source to its caller.

#include <nestsmith/ir/run/tensor.h>

#include <filesystem>
#include <fstream>

namespace nestsmith {

// Gives the tensor of the argument with that name.
using TensorLookup = std::function<Tensor&(const std::string& name)>;

// Relative .npy paths are looked for in `folder` first.
void read_json_inputs(std::istream& in, const std::filesystem::path& folder, const TensorLookup& lookup);
void read_npy(const std::filesystem::path& path, Tensor& tensor);

std::ifstream open_input(const std::filesystem::path& path);
// Floats are rounded, and integers must be exact. A long double holds any value of either.
void set_input_cell(Tensor& tensor, int64_t cell, long double value);
// "f32[2, 3]"
std::string type_text(const Tensor& tensor);

// Runs `work`, and puts "context: " before the message of its Error.
template <class Work>
void in_context(const std::string& context, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    throw Error(context + ": " + error.what());
  }
}

}  // namespace nestsmith
