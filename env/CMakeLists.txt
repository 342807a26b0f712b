nestsmith_library(env)
target_link_libraries(nestsmith_env PUBLIC nestsmith::fuzz)
