find_package(EXPAT REQUIRED)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# The time goes to the libraries, so the tests themselves are not worth a longer build.
add_compile_options(-Og)

# Builds the files in tests/FOLDER as one program, FOLDER_tests, linked with the other arguments.
function(nestsmith_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${folder}_tests PRIVATE GTest::gmock_main rapidcheck ${ARGN})
  add_test(NAME ${folder} COMMAND ${folder}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

nestsmith_tests(ir nestsmith::ir)
nestsmith_tests(kernels nestsmith::kernels)
nestsmith_tests(backends nestsmith::backends)
nestsmith_tests(c nestsmith::all)
nestsmith_tests(fuzz nestsmith::fuzz EXPAT::EXPAT)
nestsmith_tests(compilers nestsmith::fuzz)
nestsmith_tests(env nestsmith::env)
nestsmith_tests(tune nestsmith::tune)
nestsmith_tests(transforms nestsmith::transforms)
nestsmith_tests(examples nestsmith::all)

nestsmith_tests(cli nestsmith::all nlohmann_json::nlohmann_json)
add_dependencies(cli_tests nestsmith)
target_compile_definitions(cli_tests PRIVATE NESTSMITH_PROGRAM_FOLDER="$<TARGET_FILE_DIR:nestsmith>")

if(TARGET nestsmith-import)
  nestsmith_tests(import nestsmith::all)
  add_dependencies(import_tests nestsmith-import)
  set_property(TEST import PROPERTY ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR})
endif()

# These fork thousands of times. Under ASan a fork takes time in step with the freed memory that is held back,
# so they get a fresh process that holds back little.
set(forking_suites "*Campaign.*:Resume.*:Reduce.*")
add_test(NAME campaigns COMMAND fuzz_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_property(TEST campaigns PROPERTY ENVIRONMENT "GTEST_FILTER=${forking_suites}")
set_property(TEST fuzz APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=-${forking_suites}")
set_property(TEST campaigns cli APPEND PROPERTY ENVIRONMENT "ASAN_OPTIONS=quarantine_size_mb=4:malloc_context_size=5")
# The longest go first.
set_tests_properties(campaigns cli PROPERTIES COST 100)

add_subdirectory(parsers)

if(NESTSMITH_PYTHON)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest --quiet WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES COST 200)
endif()

# A sanitized library would need its consumer to be sanitized too.
if(NESTSMITH_INSTALL AND NOT NESTSMITH_SANITIZE)
  add_test(NAME installed COMMAND ${CMAKE_COMMAND}
    -DBUILD=${PROJECT_BINARY_DIR} -DEXAMPLE=${PROJECT_SOURCE_DIR}/examples/cpp
    -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)
endif()
