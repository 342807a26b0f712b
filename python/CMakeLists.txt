find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(nestsmith_python NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(nestsmith_python PROPERTIES OUTPUT_NAME _core)
target_compile_definitions(nestsmith_python PRIVATE NESTSMITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(nestsmith_python PRIVATE nestsmith::all)
# Only the entry point is exported, so calls to the standard library's templates are direct too.
target_link_options(nestsmith_python PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/bindings/exports.map")
# nanobind's own sources are not ours to lint.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF COMPILE_WARNING_AS_ERROR OFF)

if(SKBUILD)
  install(TARGETS nestsmith_python LIBRARY DESTINATION nestsmith)
else()
  set_target_properties(nestsmith_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/nestsmith)
endif()

# The module runs the reader of C from beside itself.
if(TARGET nestsmith-import)
  add_dependencies(nestsmith_python nestsmith-import)
  if(SKBUILD)
    install(TARGETS nestsmith-import RUNTIME DESTINATION nestsmith)
  else()
    # Not when configuring, or the lint preset, which is never built, would take the link.
    add_custom_command(TARGET nestsmith_python POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
      $<TARGET_FILE:nestsmith-import> ${CMAKE_CURRENT_SOURCE_DIR}/nestsmith/nestsmith-import)
  endif()
endif()
