find_package(utf8cpp REQUIRED)
find_path(dtl_folder dtl/dtl.hpp REQUIRED)

nestsmith_library(fuzz)
target_link_libraries(nestsmith_fuzz
  PUBLIC nestsmith::backends nestsmith::kernels nestsmith::transforms
  PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(nestsmith_fuzz SYSTEM PRIVATE ${dtl_folder})
target_link_libraries(nestsmith_fuzz PRIVATE $<BUILD_INTERFACE:utf8cpp>)
