millrace_add_library(pipelines EXCLUDE_FROM_ALL pipelines.cpp)
target_link_libraries(pipelines PRIVATE millrace_warnings)
target_compile_options(pipelines PRIVATE -O0)
add_dependencies(interop pipelines)
