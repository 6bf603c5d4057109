find_package(doctest REQUIRED)
include("${doctest_DIR}/doctest.cmake")

add_library(test_main OBJECT support/main.cpp support/rows.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest millrace_everything millrace_warnings)
target_include_directories(test_main PUBLIC .)

function(add_test_program name labels)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main)
  target_precompile_headers(${name} PRIVATE support/rows.hpp)
  doctest_discover_tests(${name} PROPERTIES LABELS ${labels} SKIP_REGULAR_EXPRESSION "SKIPPED:")
endfunction()

set(folders record exec expr nodes)
foreach(component IN ITEMS text io lake)
  if(TARGET millrace::${component})
    list(APPEND folders ${component})
  endif()
endforeach()
list(TRANSFORM folders APPEND "/*_test.cpp")
file(GLOB sources CONFIGURE_DEPENDS ${folders})
set(threaded_sources ${sources})
list(FILTER threaded_sources INCLUDE REGEX "threads_test.cpp$")
list(REMOVE_ITEM sources ${threaded_sources})

# Tests on large inputs and several threads keep the optimiser; the rest build far faster without it.
add_test_program(threaded_tests unit-threaded ${threaded_sources})
add_test_program(small_tests unit ${sources})
target_compile_options(small_tests PRIVATE -O0)
add_custom_target(unit_tests DEPENDS small_tests threaded_tests)

# Sanitizers replace the allocator themselves.
if(NOT CMAKE_CXX_FLAGS_DEBUG MATCHES "sanitize")
  add_test_program(allocation_tests unit nodes/prepare_allocation.cpp)
  add_dependencies(unit_tests allocation_tests)
endif()

if(TARGET millrace::lake AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_test_program(fault_tests faults support/faults.cpp lake/faults.cpp)
  target_compile_options(fault_tests PRIVATE -O0)
  target_link_options(fault_tests PRIVATE "LINKER:--wrap=write,--wrap=fsync,--wrap=link,--wrap=rename")
endif()

add_subdirectory(mistakes)
if(TARGET millrace::lake AND TARGET millrace::text AND TARGET millrace::ai)
  add_subdirectory(docs)
  add_subdirectory(interop)
endif()
