find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(nestsmith ${sources})
set_target_properties(nestsmith PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(nestsmith PRIVATE NESTSMITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(nestsmith PRIVATE nestsmith::all nestsmith_allocator CLI11::CLI11 nlohmann_json::nlohmann_json)
