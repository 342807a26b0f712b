nestsmith_library(kernels)
target_link_libraries(nestsmith_kernels PUBLIC nestsmith::ir)

# Each NAME.nest becomes one entry of the table in builtin.cpp.
file(GLOB kernel_files CONFIGURE_DEPENDS *.nest)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_files})
set(entries "")
foreach(path IN LISTS kernel_files)
  cmake_path(GET path STEM name)
  file(READ ${path} text)
  string(APPEND entries "{\"${name}\", R\"nest(${text})nest\"},\n")
endforeach()
file(CONFIGURE OUTPUT kernel_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(nestsmith_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
