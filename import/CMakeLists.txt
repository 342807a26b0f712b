# The library only starts the program in program/, so that nothing else has to load libclang.
nestsmith_library(import)
get_target_property(sources nestsmith_import SOURCES)
set(program_sources ${sources})
list(FILTER sources EXCLUDE REGEX /import/program/)
list(REMOVE_ITEM program_sources ${sources})
set_property(TARGET nestsmith_import PROPERTY SOURCES ${sources})
target_link_libraries(nestsmith_import PUBLIC nestsmith::transforms PRIVATE nestsmith::backends ${CMAKE_DL_LIBS})

# Release 17 is the first whose C API names operators.
foreach(release RANGE 17 30)
  list(PREPEND llvm_prefixes /usr/lib/llvm-${release})
endforeach()
find_path(NESTSMITH_LIBCLANG_HEADERS clang-c/CXDiagnostic.h HINTS ${llvm_prefixes} PATH_SUFFIXES include)
cmake_path(GET NESTSMITH_LIBCLANG_HEADERS PARENT_PATH llvm_prefix)
find_library(NESTSMITH_LIBCLANG clang HINTS ${llvm_prefix} PATH_SUFFIXES lib lib64)
if(NESTSMITH_LIBCLANG_HEADERS AND NESTSMITH_LIBCLANG)
  file(STRINGS ${NESTSMITH_LIBCLANG_HEADERS}/clang-c/Index.h names_operators REGEX clang_getCursorUnaryOperatorKind)
endif()
if(NOT names_operators)
  unset(NESTSMITH_LIBCLANG_HEADERS CACHE)
  unset(NESTSMITH_LIBCLANG CACHE)
  message(WARNING "libclang 17 or later was not found, so this build will not read C.")
  return()
endif()

add_executable(nestsmith-import ${program_sources})
set_target_properties(nestsmith-import PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON UNITY_BUILD_BATCH_SIZE 0)
# Its time goes to loading libclang and to the libraries, so it is not worth a longer build.
target_compile_options(nestsmith-import PRIVATE -Og)
target_include_directories(nestsmith-import SYSTEM PRIVATE ${NESTSMITH_LIBCLANG_HEADERS})
target_link_libraries(nestsmith-import PRIVATE nestsmith::transforms ${NESTSMITH_LIBCLANG})
