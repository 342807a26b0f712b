#include <cpuinfo.h>
#include <fmt/format.h>
#include <nestsmith/backends/c/emit.h>
#include <nestsmith/env/observe/host.h>

#include <nlohmann/json.hpp>

namespace nestsmith {

const std::string& cpu_info() {
  static const std::string text = [] {
    if (!cpuinfo_initialize()) throw Error("cannot tell what processor this is");
    nlohmann::ordered_json info = {{"name", cpuinfo_get_package(0)->name},
                                   {"cores_count", cpuinfo_get_cores_count()}};
    const auto describe = [&](std::string_view level, const cpuinfo_cache* caches, uint32_t count) {
      info[fmt::format("{}_cache_size", level)] = count == 0 ? -1 : int64_t{caches->size};
      info[fmt::format("{}_cache_count", level)] = count;
    };
    describe("l1i", cpuinfo_get_l1i_caches(), cpuinfo_get_l1i_caches_count());
    describe("l1d", cpuinfo_get_l1d_caches(), cpuinfo_get_l1d_caches_count());
    describe("l2", cpuinfo_get_l2_caches(), cpuinfo_get_l2_caches_count());
    describe("l3", cpuinfo_get_l3_caches(), cpuinfo_get_l3_caches_count());
    describe("l4", cpuinfo_get_l4_caches(), cpuinfo_get_l4_caches_count());
    return info.dump();
  }();
  return text;
}

std::string write_bitcode(const Kernel& kernel, ScratchFolder& folder) {
  constexpr CompilerSetting clang = {"CLANG", "clang"};
  std::string bitcode = folder.file(fmt::format("{:016x}.bc", kernel.hash()));
  // From standard input, so that no path gets into the result. At -O0, LLVM would refuse to optimise it
  // later.
  std::vector<std::string> command = clang.words();
  command.insert(command.end(), {"-O1", "-Xclang", "-disable-llvm-passes", "-ffp-contract=off", "-emit-llvm",
                                 "-c", "-x", "c", "-", "-o", bitcode});
  clang.run(command, emit_c(kernel));
  return bitcode;
}

}  // namespace nestsmith
