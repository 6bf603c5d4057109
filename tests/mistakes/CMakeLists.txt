# Each case of cases.cpp must fail to compile with one short error. With no case chosen, it must compile.
set(source "${CMAKE_CURRENT_SOURCE_DIR}/cases.cpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")

add_library(mistakes_corrected OBJECT cases.cpp)
target_link_libraries(mistakes_corrected PRIVATE millrace_everything millrace_warnings)
target_compile_options(mistakes_corrected PRIVATE -O0)

file(STRINGS "${source}" cases REGEX "^#(el)?if defined\\(")
foreach(case IN LISTS cases)
  string(REGEX MATCH "[A-Z_]+" case "${case}")
  add_test(NAME mistake.${case} COMMAND "${CMAKE_COMMAND}" -DCASE=${case} "-DSOURCE=${source}" "-DCXX=${CMAKE_CXX_COMPILER}"
    "-DINCLUDES=$<TARGET_PROPERTY:millrace_millrace,INTERFACE_INCLUDE_DIRECTORIES>" -P "${CMAKE_CURRENT_SOURCE_DIR}/check.cmake")
  set_tests_properties(mistake.${case} PROPERTIES LABELS unit-mistake)
endforeach()
