# A user's project. It gets Millrace from MILLRACE_GIT if that is set, and otherwise from an installed copy.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(MILLRACE_GIT)
  include(FetchContent)
  FetchContent_Declare(millrace GIT_REPOSITORY "${MILLRACE_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(millrace)
else()
  find_package(millrace REQUIRED COMPONENTS lake library)
endif()

add_executable(header_only main.cpp totals.cpp)
target_link_libraries(header_only PRIVATE millrace::millrace)

if(TARGET millrace::lake)
  add_executable(tutorial large_sales.cpp)
  target_link_libraries(tutorial PRIVATE millrace::lake $<$<BOOL:${COMPILED}>:millrace::compiled>)
endif()

if(COMPILED)
  millrace_add_library(sales spark/sales.cpp)
endif()
