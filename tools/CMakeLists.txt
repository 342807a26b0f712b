# `make embeddings` builds and runs it.
add_executable(train_embeddings EXCLUDE_FROM_ALL train_embeddings.cpp)
target_link_libraries(train_embeddings PRIVATE nestsmith::env)

# `make model` builds and runs it.
add_executable(fit_model EXCLUDE_FROM_ALL fit_model.cpp ../bench/cost_states.cpp)
target_link_libraries(fit_model PRIVATE nestsmith::all nestsmith_allocator)
