# Installs BUILD, then builds the project in EXAMPLE against that copy alone, and runs its tests.

set(scratch ${BUILD}/tests/installed)
file(REMOVE_RECURSE ${scratch})

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch}/staged)
# A prefix can be moved.
file(RENAME ${scratch}/staged "${scratch}/the prefix")
run("${scratch}/the prefix/bin/nestsmith" check axpy axpy)
run(${CMAKE_COMMAND} -S ${EXAMPLE} -B ${scratch}/build -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER}
  "-DCMAKE_PREFIX_PATH=${scratch}/the prefix")
run(${CMAKE_COMMAND} --build ${scratch}/build)
run(${CMAKE_CTEST_COMMAND} --test-dir ${scratch}/build --output-on-failure --no-tests=error)
file(REMOVE_RECURSE ${scratch})
