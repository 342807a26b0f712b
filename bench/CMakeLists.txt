find_package(benchmark REQUIRED)

# Every suite in this folder, as one program. `make bench` builds and runs it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(nestsmith_bench EXCLUDE_FROM_ALL ${sources})
set_target_properties(nestsmith_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(nestsmith_bench PRIVATE benchmark::benchmark_main nestsmith::all nestsmith_allocator ${CMAKE_DL_LIBS})
target_compile_definitions(nestsmith_bench PRIVATE
  NESTSMITH_SCHEDULES="${CMAKE_CURRENT_SOURCE_DIR}/schedules" NESTSMITH_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
# Unaligned, its loop runs at half speed wherever the linker happens to put it across a cache line.
set_source_files_properties(compiled_axpy.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-falign-loops=64")
