nestsmith_library(ir)
target_link_libraries(nestsmith_ir
  PUBLIC fmt::fmt
  PRIVATE PkgConfig::isl PkgConfig::sleef nlohmann_json::nlohmann_json)
