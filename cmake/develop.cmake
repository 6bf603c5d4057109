# Everything that only Millrace's own developers build.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set_target_properties(millrace_runtime PROPERTIES CXX_EXTENSIONS OFF)

add_library(millrace_warnings INTERFACE)
target_compile_options(millrace_warnings INTERFACE -Wall -Wextra -Wconversion -Werror)
target_link_libraries(millrace_runtime PRIVATE millrace_warnings)

add_library(millrace_everything INTERFACE)
target_link_libraries(millrace_everything INTERFACE millrace::compiled)
foreach(component IN ITEMS text io kafka lake ai app library)
  target_link_libraries(millrace_everything INTERFACE $<TARGET_NAME_IF_EXISTS:millrace::${component}>)
endforeach()

# `./dev run` builds users' files as this one is built: it takes the commands from Ninja.
file(CONFIGURE OUTPUT run_template.cpp CONTENT "int main() {}\n")
add_executable(run_template EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/run_template.cpp")
target_link_libraries(run_template PRIVATE millrace_everything)

enable_testing()
add_subdirectory(tests)
if(TARGET millrace::app AND TARGET millrace::ai)
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
endif()
