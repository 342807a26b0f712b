nestsmith_library(env)
target_link_libraries(nestsmith_env PUBLIC nestsmith::fuzz)

pkg_check_modules(nestsmith_env REQUIRED IMPORTED_TARGET libcpuinfo libmd liburiparser)
find_library(csv_library csv REQUIRED)
target_link_libraries(nestsmith_env PRIVATE PkgConfig::nestsmith_env ${csv_library} $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
nestsmith_embed_kernels(nestsmith_env tasks/kernels task_kernel_files.inc)
