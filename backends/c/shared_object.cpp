#include <dlfcn.h>
#include <fmt/format.h>
#include <nestsmith/backends/c/shared_object.h>
#include <nestsmith/backends/c/toolchain.h>
#include <nestsmith/ir/error.h>
#include <nestsmith/ir/write_file.h>

namespace nestsmith::c {
namespace {

constexpr CompilerSetting c_compiler = {"CC", "cc"};

}  // namespace

std::vector<std::string> system_compiler() { return c_compiler.words(); }

SharedObject::SharedObject(const std::string& source, std::vector<std::string> compiler,
                           std::span<const std::string> libraries, bool stays_loaded) {
  ScratchFolder folder;
  const std::string object = folder.file("kernel.so");
  write_file(folder.file("kernel.c"), source);
  compiler.insert(compiler.end(), {"-shared", "-fPIC", "-o", object, folder.file("kernel.c")});
  compiler.insert(compiler.end(), libraries.begin(), libraries.end());
  c_compiler.run(compiler);

  void* handle = dlopen(object.c_str(), RTLD_NOW | RTLD_LOCAL | (stays_loaded ? RTLD_NODELETE : 0));
  if (handle == nullptr) throw Error(fmt::format("cannot load the compiled kernel: {}", dlerror()));
  handle_.reset(handle, dlclose);
}

void* SharedObject::symbol(const std::string& name) const {
  void* address = dlsym(handle_.get(), name.c_str());
  if (address == nullptr) throw Error(fmt::format("the C compiler left out the function {}", name));
  return address;
}

}  // namespace nestsmith::c
