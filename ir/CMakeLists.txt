nestsmith_library(ir)
target_link_libraries(nestsmith_ir
  PUBLIC fmt::fmt
  PRIVATE PkgConfig::nestsmith_isl PkgConfig::nestsmith_sleef $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
