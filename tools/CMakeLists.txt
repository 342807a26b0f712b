# `make embeddings` builds and runs it.
add_executable(train_embeddings EXCLUDE_FROM_ALL train_embeddings.cpp)
target_link_libraries(train_embeddings PRIVATE nestsmith::env)
