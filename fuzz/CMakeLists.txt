nestsmith_library(fuzz)
target_link_libraries(nestsmith_fuzz
  PUBLIC nestsmith::backends nestsmith::kernels nestsmith::transforms
  PRIVATE nlohmann_json::nlohmann_json)
