file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE millrace_everything millrace_warnings)
  target_compile_options(${name} PRIVATE -O0)
endforeach()

# Runs an example and looks for a result that was worked out without Millrace.
function(check_example name expected)
  add_test(NAME example.${name} COMMAND ${name} ${ARGN})
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

set(data "${CMAKE_CURRENT_SOURCE_DIR}/data")
check_example(large_sales "Banking +242460.16" "${data}/Opportunity.csv" "${data}/Account.csv" lake)
check_example(large_sales_360 "Retail +296305.13 +2 +2" "${data}/Opportunity.csv" "${data}/Account.csv" lake_360)
check_example(win_rate "001Mr0000000001AAA +[0-9.]+ +118068.79 +1" "${data}/Opportunity.csv")
check_example(company_names "ACME +2\nMÜLLER +1\nSALESFORCE +3")
check_example(enrich "DE +12.29")
check_example(live_totals "^North: 125.00, at most 80.00\n$")
check_example(streaming_kit "again.*B2B_Contact: c2\nB2B_Contact_SQL: c2\nB2C_Contact: c1\nB2C_Contact_SQL: c1
Phone: 555-0102 555-0103\nPhone_SQL: 555-0102 555-0103\nVisit_Account: v1@firm v2@home\nVisit_Account_SQL: v1@firm v2@home")
check_example(hot_loop "turnover 5995.00")

millrace_add_library(sales EXCLUDE_FROM_ALL spark/sales.cpp)
target_link_libraries(sales PRIVATE millrace_warnings)
