#pragma once
// `vector` loops as explicit vectors. The mark says that lock step changes nothing, in groups of its width
// and so in any smaller ones.

#include <nestsmith/backends/c/vector_expressions.h>

namespace nestsmith::c {

class VectorLoopWriter : protected VectorExpressionWriter {
 protected:
  using VectorExpressionWriter::VectorExpressionWriter;

  // Writes nothing, and gives false, if the loop is better left to the C compiler.
  bool write_as_vectors(const Loop& loop, bool threaded);

  // Can no other thread reach this buffer?
  [[nodiscard]] virtual bool is_private(Name buffer) const = 0;
  [[nodiscard]] virtual size_t checks_so_far() const = 0;

  std::vector<Name> loops_;  // around the statement that is being written

 private:
  enum class Attempt : uint8_t { Written, TooWide, Refused };
  struct Shape {
    int lanes;
    Type mask_type;
    bool threaded;
  };

  Attempt write_groups(const Loop& loop, Shape shape);
  Attempt write_leftovers(const Loop& loop, Shape shape, int64_t extent);
  // With `end`, the lanes from there on are dead.
  Attempt write_group(const Loop& loop, Shape shape, const std::optional<Text>& end = {});

  void in_lanes(const Block& block);
  void in_lanes(const Let& let);
  void in_lanes(const Buffer& tmp);
  void in_lanes(const If& branch);
  void in_lanes(const Loop& loop);
  void in_lanes(const Store& store);
  void store_in_variable(const Store& store);
  void store_in_turn(const Store& store, const std::function<Text(const std::string& lane)>& target);

  bool shares_buffers_ = false;  // the vector loop itself runs on threads
};

}  // namespace nestsmith::c
