nestsmith_library(tune)
target_link_libraries(nestsmith_tune PUBLIC nestsmith::env)
