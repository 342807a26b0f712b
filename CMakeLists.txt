cmake_minimum_required(VERSION 4.4)
project(nestsmith VERSION 0.1.0 LANGUAGES C CXX)

option(NESTSMITH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(NESTSMITH_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(NESTSMITH_INSTALL "Install the program, the libraries and their headers" ${PROJECT_IS_TOP_LEVEL})
option(NESTSMITH_PYTHON "Build the Python module, for an interpreter that has nanobind" OFF)
option(NESTSMITH_SANITIZE "Build with ASan and UBSan" OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Nestsmith needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
    "Name another in CXX, and remove build/.")
endif()

include(cmake/library.cmake)

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(nestsmith_isl REQUIRED IMPORTED_TARGET isl)
pkg_check_modules(nestsmith_sleef REQUIRED IMPORTED_TARGET sleef)

# Each folder needs only those before it.
add_subdirectory(ir)
add_subdirectory(kernels)
add_subdirectory(transforms)
add_subdirectory(backends)
add_subdirectory(import)
add_subdirectory(fuzz)
add_subdirectory(env)
add_subdirectory(tune)

add_subdirectory(cli)
add_subdirectory(tools)
if(NESTSMITH_PYTHON)
  add_subdirectory(python)
endif()

if(NESTSMITH_INSTALL)
  include(cmake/install.cmake)
endif()

if(NESTSMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NESTSMITH_BENCHMARKS)
  add_subdirectory(bench)
endif()
