# `make fuzz-parsers` builds these and runs them: the harnesses under the `parsers` preset, and the rest as usual.

add_library(parser_harnesses OBJECT entry_points.cpp input_harnesses.cpp text_harnesses.cpp)
target_link_libraries(parser_harnesses PUBLIC nestsmith::transforms nlohmann_json::nlohmann_json)

add_executable(parser_seeds seeds.cpp)
target_link_libraries(parser_seeds PRIVATE nestsmith::fuzz)

if(NESTSMITH_LIBFUZZER)
  add_executable(fuzz_parsers)
  set_target_properties(fuzz_parsers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(fuzz_parsers PRIVATE parser_harnesses)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
endif()
