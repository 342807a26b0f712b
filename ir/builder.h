#pragma once
// Builds a kernel from C++:
//
//   KernelBuilder b("axpy");
//   const Expr n = b.size("N", 1024);
//   const auto a = b.in("a", Type::F32), x = b.in("X", Type::F32, {n}), y = b.inout("Y", Type::F32, {n});
//   b.loop("i", integer(0), n, [&](const Expr& i) { b.update(y(i), Op::Add, a() * x(i)); });
//   const Kernel kernel = b.build();

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/name_pool.h>

namespace nestsmith {

class KernelBuilder {
 public:
  // Calling it with subscripts gives a cell, to read or to store to.
  struct Array {
    Name name;
    Type type;

    template <class... Indices>
    Expr operator()(const Indices&... indices) const {
      return load(name, type, {indices...});
    }
  };

  explicit KernelBuilder(std::string_view name) { data_.name = Name(name); }

  Expr size(std::string_view name, int64_t value);
  void assume(Expr condition) { data_.assumptions.push_back(std::move(condition)); }
  void relax() { data_.relaxed = true; }
  // Its body names the parameters with variable(); call() uses it.
  void define(Function function) { data_.functions.push_back(std::move(function)); }

  Array in(std::string_view name, Type type, Exprs dims = {});
  Array out(std::string_view name, Type type, Exprs dims = {});
  Array inout(std::string_view name, Type type, Exprs dims = {});

  // As in text, a local name that is reused gets a suffix.
  Array tmp(std::string_view name, Type type, Exprs dims = {});
  Expr let(std::string_view name, Expr value);
  void loop(std::string_view var, Expr lo, Expr hi, const std::function<void(const Expr&)>& body,
            Marks marks = {});
  void branch(Expr condition, const std::function<void()>& then_body,
              const std::function<void()>& else_body = {});
  // The same without callbacks: statements go into the block that was begun last, until end().
  Expr begin_loop(std::string_view var, Expr lo, Expr hi, Marks marks = {});
  void begin_if(Expr condition);
  void begin_else();  // of the `if` that has just ended
  void end();

  void store(const Expr& cell, Expr value, std::string_view label = {});
  void update(const Expr& cell, std::optional<Op> op, Expr value, std::string_view label = {});

  // Verifies the kernel and proves its marks; throws Error.
  [[nodiscard]] Kernel build() const;

 private:
  Array argument(Role role, std::string_view name, Type type, Exprs dims);
  void begin(StmtKind owner, bool is_else = false);

  struct OpenBlock {
    StmtKind owner;  // a Loop or an If
    bool is_else;
    Block outer;
  };

  KernelData data_;  // its body is the block being filled
  std::vector<OpenBlock> open_;
  NamePool names_;
  NamePool labels_;
  size_t stores_ = 0;
};

}  // namespace nestsmith
