find_package(Threads REQUIRED)

nestsmith_library(backends)
target_link_libraries(nestsmith_backends PUBLIC nestsmith::ir PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
