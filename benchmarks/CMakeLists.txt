find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  return()
endif()

add_custom_target(benchmarks)

function(add_benchmark name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(bench_${name} PRIVATE millrace_everything millrace_warnings)
  add_dependencies(benchmarks bench_${name})
endfunction()

add_benchmark(tutorial tutorial.cpp)
add_benchmark(db_benchmark db_benchmark.cpp)
add_benchmark(tpch tpch.cpp)
add_benchmark(lake lake.cpp)
add_benchmark(streams streams.cpp)
add_benchmark(nexmark nexmark.cpp)
add_benchmark(forms forms.cpp)
add_benchmark(scans scans.cpp)
add_benchmark(spilling spilling.cpp)
add_benchmark(predict predict.cpp)

file(GLOB node_sources CONFIGURE_DEPENDS nodes/*.cpp)
add_benchmark(nodes ${node_sources})

file(GLOB micro_sources CONFIGURE_DEPENDS micro/*.cpp)
add_benchmark(micro ${micro_sources})
target_link_libraries(bench_micro PRIVATE benchmark::benchmark_main)

millrace_add_library(bench_spark EXCLUDE_FROM_ALL spark_library.cpp)
target_link_libraries(bench_spark PRIVATE millrace_warnings)
add_dependencies(benchmarks bench_spark)
