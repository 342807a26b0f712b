#pragma once
// The lines and the variables of one C function.

#include <fmt/format.h>
#include <nestsmith/ir/name_pool.h>

namespace nestsmith::c {

class Body {
 public:
  struct Line {
    int depth = 0;
    std::string text;  // an empty line is left out
  };

  explicit Body(bool minds_warnings) : minds_warnings_(minds_warnings) {}

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    lines_.push_back({depth_, fmt::format(format, std::forward<Args>(args)...)});
  }
  // "HEADER {", and what follows is indented.
  void open(std::string_view header);
  // "} else {" or the like.
  void reopen(std::string_view header);
  void close();

  // Runs `write`, and gives its lines back instead of keeping them, for place() to put in later.
  template <class Write>
  std::vector<Line> capture(const Write& write) {
    std::vector<Line> outer = std::exchange(lines_, {});
    const int depth = std::exchange(depth_, 0);
    write();
    depth_ = depth;
    return std::exchange(lines_, std::move(outer));
  }
  void place(std::vector<Line> lines);
  // Leaves room for a line that may turn out to be needed. Not for use inside capture().
  size_t blank_line();
  void fill(size_t blank, std::string text) { lines_[blank].text = std::move(text); }

  struct Mark {
    size_t lines, maybe_unused;
  };
  [[nodiscard]] Mark mark() const { return {lines_.size(), maybe_unused_.size()}; }
  // Takes back what was written since.
  void rewind(Mark mark) {
    lines_.resize(mark.lines);
    maybe_unused_.resize(mark.maybe_unused);
  }

  // Keeps a name of the kernel's from being given to anything else.
  void reserve(Name name) {
    if (!pool_.claimed(name)) pool_.claim(name);
  }
  // The name in C, which differs only if it has to.
  std::string name(Name original);
  // The same, where the value is used.
  std::string use(Name original);
  // For code that is written several times in one block: these variables get another name in each copy.
  void give_copies(Name original) { copied_.push_back(original); }
  void select_copy(size_t copy) { copy_ = copy; }
  void forget_copies() { copied_.clear(); }
  // A name that is like `wanted`, and that nothing else has.
  std::string fresh(const std::string& wanted) { return pool_.claim(Name(wanted)).str(); }
  // A name of our own, such as ns_at3.
  std::string invent(std::string_view role) { return fmt::format("ns_{}{}", role, ++invented_); }
  // Writes "(void)NAME;" here if the variable turns out never to be used.
  void allow_unused(Name original) {
    if (minds_warnings_) maybe_unused_.emplace_back(blank_line(), original);
  }

  [[nodiscard]] std::string text();

 private:
  bool minds_warnings_;
  std::vector<Line> lines_;
  int depth_ = 1;
  NamePool pool_;
  NameMap<Name> renamed_;
  NameMap<bool> used_;
  std::vector<std::pair<size_t, Name>> maybe_unused_;
  std::vector<Name> copied_;
  size_t copy_ = 0;
  int invented_ = 0;
};

}  // namespace nestsmith::c
