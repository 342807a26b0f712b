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

  struct Member {
    int lanes;
    std::optional<Text> tail;
  };

  Attempt write_groups(const Loop& loop, Shape shape);
  Attempt write_known_rest(const Loop& loop, Shape shape, int64_t done, int64_t rest);
  Attempt write_unknown_rest(const Loop& loop, Shape shape, const Text& from, const Text& end, int64_t most);
  // Opens a block in which the loop's variable has that value.
  void open_at(const Loop& loop, std::string_view header, const std::string& index);
  // Groups of these widths, side by side. With `live`, only that many lanes of the last one are.
  Attempt write_abreast(const Loop& loop, Shape shape, const std::vector<int>& widths,
                        const std::optional<Text>& live = {});
  void enter(size_t member);

  void in_lanes(const Block& block);
  void in_lanes(const Let& let);
  void in_lanes(const Buffer& tmp);
  void in_lanes(const If& branch);
  void in_lanes(const Loop& loop);
  void in_lanes(const Store& store);
  void store_in_variable(const Store& store);
  void store_in_turn(const Store& store, const std::function<Text(const std::string& lane)>& target);

  std::vector<Member> abreast_;
  bool is_alone_ = false;        // the statement is being written for one of those
  bool shares_buffers_ = false;  // the vector loop itself runs on threads
};

}  // namespace nestsmith::c
