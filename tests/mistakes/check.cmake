# Compiles one case, whose comment is the message that the compiler must give.
file(READ "${SOURCE}" source)
string(REGEX MATCH "defined\\(${CASE}\\)\n *// ([^\n]*)" found "${source}")
set(expected "millrace: ${CMAKE_MATCH_1}")

list(POP_FRONT INCLUDES own)
list(TRANSFORM INCLUDES PREPEND -isystem)
execute_process(COMMAND "${CXX}" -std=c++20 -fsyntax-only -DMILLRACE_COMPILED -D${CASE} "-I${own}" ${INCLUDES} "${SOURCE}" ERROR_VARIABLE output)

string(REPLACE "\\\"" "\"" output "${output}")
string(REGEX MATCHALL "error: " errors "${output}")
string(REGEX MATCHALL "\n" lines "${output}")
list(LENGTH errors error_count)
list(LENGTH lines line_count)
string(FIND "${output}" "${expected}" position)
if(NOT found OR position EQUAL -1 OR NOT error_count EQUAL 1 OR line_count GREATER 15 OR NOT output MATCHES "cases.cpp:[0-9]+")
  message(FATAL_ERROR "Wanted one short error with the user's line, saying: ${expected}\nGot:\n${output}")
endif()
