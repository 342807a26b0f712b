find_package(utf8cpp REQUIRED)

nestsmith_library(fuzz)
target_link_libraries(nestsmith_fuzz
  PUBLIC nestsmith::backends nestsmith::kernels nestsmith::transforms
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:utf8cpp>)

# The headers in testing/. Only what links this needs RapidCheck and GoogleTest.
add_library(nestsmith_testing INTERFACE)
add_library(nestsmith::testing ALIAS nestsmith_testing)
target_link_libraries(nestsmith_testing INTERFACE nestsmith::fuzz rapidcheck GTest::gmock)
