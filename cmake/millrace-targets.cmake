# Defines Millrace's targets, alike for a checkout, FetchContent and an installed copy.
#
#   millrace::millrace   the core
#   millrace::text       Unicode case, regular expressions, JSON and time zones
#   millrace::io         CSV, JSON Lines, Parquet and Arrow streams
#   millrace::lake       DLOs and DMOs
#   millrace::ai         predict
#   millrace::compiled   link it too, and the untyped code of all of them is built once, not in every file

function(millrace_add_interface name)
  add_library(millrace_${name} INTERFACE)
  add_library(millrace::${name} ALIAS millrace_${name})
  target_link_libraries(millrace_${name} INTERFACE ${ARGN})
endfunction()

# Sets `missing` to the packages that `component` needs and that are not to be found.
function(millrace_find_packages component missing)
  set(needs_millrace Threads range-v3 fmt)
  set(needs_io Arrow Parquet simdjson Iconv)
  set(needs_text simdjson re2 utf8proc)
  set(needs_ai onnxruntime)
  set(needs_lake nlohmann_json roaring)
  set(absent "")
  foreach(package IN LISTS needs_${component})
    find_package(${package} QUIET GLOBAL)
    if(NOT ${package}_FOUND)
      list(APPEND absent ${package})
    elseif(package STREQUAL "fmt" AND fmt_VERSION VERSION_LESS 11)
      list(APPEND absent "fmt 11 or later")
    endif()
  endforeach()
  if(component STREQUAL "millrace")
    # Some Boost packages ship no CMake files. PFR has had field names since 1.84.
    find_path(MILLRACE_BOOST_INCLUDE_DIR boost/pfr/core_name.hpp DOC "Boost 1.84 or later")
    if(NOT MILLRACE_BOOST_INCLUDE_DIR)
      list(APPEND absent "Boost 1.84 or later")
    endif()
  endif()
  set(${missing} "${absent}" PARENT_SCOPE)
endfunction()

function(millrace_add_component component include_dir source_dir)
  if(component STREQUAL "millrace")
    # Only fmt's headers: config.hpp makes it header-only unless its library is linked.
    millrace_add_interface(millrace Threads::Threads range-v3::range-v3)
    target_compile_features(millrace_millrace INTERFACE cxx_std_20)
    # Room for the compiler to parse a long SQL statement.
    target_compile_options(millrace_millrace INTERFACE
      "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fconstexpr-ops-limit=2000000000;-fconstexpr-depth=2048;-ftemplate-depth=8192>"
      "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-fconstexpr-steps=500000000;-fconstexpr-depth=2048;-ftemplate-depth=8192>")
    target_include_directories(millrace_millrace INTERFACE "${include_dir}")
    target_include_directories(millrace_millrace SYSTEM INTERFACE "${MILLRACE_BOOST_INCLUDE_DIR}"
                               "$<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>")
    add_library(millrace_runtime STATIC EXCLUDE_FROM_ALL)
    set_target_properties(millrace_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
    target_compile_definitions(millrace_runtime PUBLIC MILLRACE_COMPILED)
    target_link_libraries(millrace_runtime PUBLIC fmt::fmt)
    millrace_add_interface(compiled millrace_runtime millrace::millrace)
    set(sources core tables stream sql)
  elseif(component STREQUAL "io")
    set(linkage static)
    if(TARGET Parquet::parquet_shared)
      set(linkage shared)
    endif()
    millrace_add_interface(io millrace::millrace Parquet::parquet_${linkage} Arrow::arrow_${linkage}
                           simdjson::simdjson Iconv::Iconv)
    set(sources csv parquet jsonl arrow)
  elseif(component STREQUAL "text")
    millrace_add_interface(text millrace::millrace simdjson::simdjson re2::re2 utf8proc::utf8proc)
    target_compile_definitions(millrace_text INTERFACE MILLRACE_TEXT)
    set(sources text)
  elseif(component STREQUAL "ai")
    millrace_add_interface(ai millrace::millrace onnxruntime::onnxruntime)
    # Some packages keep the headers a few folders below where their target points.
    get_target_property(hints onnxruntime::onnxruntime INTERFACE_INCLUDE_DIRECTORIES)
    find_path(MILLRACE_ONNX_INCLUDE_DIR onnxruntime_cxx_api.h HINTS ${hints} PATH_SUFFIXES core/session REQUIRED)
    target_include_directories(millrace_ai SYSTEM INTERFACE "${MILLRACE_ONNX_INCLUDE_DIR}")
    set(sources ai)
  elseif(component STREQUAL "lake")
    millrace_add_interface(lake millrace::io nlohmann_json::nlohmann_json roaring::roaring)
    set(sources transforms objects catalogue checkpoint)
  endif()
  list(TRANSFORM sources REPLACE ".+" "${source_dir}/\\0.cpp")
  target_sources(millrace_runtime PRIVATE ${sources})
  target_link_libraries(millrace_runtime PRIVATE millrace::${component})
endfunction()

# Defines the core and each of `components`. Sets `problem` if one of them cannot be had.
function(millrace_define_targets include_dir source_dir components problem)
  set(known millrace text io lake ai)
  set(wanted millrace ${components})
  list(REMOVE_ITEM wanted compiled)
  if(lake IN_LIST wanted)
    list(APPEND wanted io)
  endif()
  foreach(component IN LISTS known)
    if(component IN_LIST wanted AND NOT TARGET millrace::${component})
      millrace_find_packages(${component} missing)
      if(missing)
        list(JOIN missing ", " missing)
        set(${problem} "millrace::${component} needs ${missing}. Is CMAKE_PREFIX_PATH set?" PARENT_SCOPE)
        return()
      endif()
      millrace_add_component(${component} "${include_dir}" "${source_dir}")
    endif()
  endforeach()
  list(REMOVE_ITEM wanted ${known})
  if(wanted)
    set(${problem} "Millrace has no component ${wanted}; it has ${known}." PARENT_SCOPE)
  else()
    set(${problem} "" PARENT_SCOPE)
  endif()
endfunction()
