nestsmith_library(fuzz)
target_link_libraries(nestsmith_fuzz
  PUBLIC nestsmith::transforms
  PRIVATE nlohmann_json::nlohmann_json)
