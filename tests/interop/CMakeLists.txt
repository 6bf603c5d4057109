# Programs for the Python tests beside them, which compare Millrace with other implementations.
add_executable(lake_tool EXCLUDE_FROM_ALL lake_tool.cpp)
target_link_libraries(lake_tool PRIVATE millrace_everything millrace_warnings doctest::doctest)
target_include_directories(lake_tool PRIVATE ..)
target_compile_definitions(lake_tool PRIVATE DOCTEST_CONFIG_DISABLE)
target_compile_options(lake_tool PRIVATE -O0)

add_executable(predict_tool EXCLUDE_FROM_ALL predict_tool.cpp)
target_link_libraries(predict_tool PRIVATE millrace_everything millrace_warnings)
target_compile_options(predict_tool PRIVATE -O0)

add_library(arrow_tool MODULE EXCLUDE_FROM_ALL arrow_tool.cpp)
target_link_libraries(arrow_tool PRIVATE millrace_everything millrace_warnings)
target_include_directories(arrow_tool PRIVATE ..)

add_executable(slow_app EXCLUDE_FROM_ALL slow_app.cpp)
target_link_libraries(slow_app PRIVATE millrace_everything millrace_warnings)
target_compile_options(slow_app PRIVATE -O0)

add_executable(sql_tool EXCLUDE_FROM_ALL sql_tool.cpp)
target_link_libraries(sql_tool PRIVATE millrace_everything millrace_warnings)
target_compile_options(sql_tool PRIVATE -O0)

add_custom_target(interop DEPENDS sales sales_app slow_app sql_tool arrow_tool lake_tool predict_tool bench_nodes)
