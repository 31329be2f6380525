find_package(Catch2 REQUIRED)

bnnopt_find_sources(sources support)
add_library(test_support STATIC ${sources})
bnnopt_set_defaults(test_support)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC bnnopt::core Catch2::Catch2 fmt::fmt)
# Tests spend their time in the library, so they are compiled for a quick build.
target_compile_options(test_support PUBLIC -O0)

# Builds the current folder as test_<name>, linked with the further arguments, and has CTest run it.
function(bnnopt_add_test name)
  bnnopt_find_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
  add_executable(test_${name} ${sources})
  bnnopt_set_defaults(test_${name})
  target_link_libraries(test_${name} PRIVATE test_support ${ARGN})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# Has CTest report the test `name` as skipped, since the further arguments are switched off.
function(bnnopt_skip_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: this build lacks" ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

# As bnnopt_needs, and the folder counts as a skipped test.
macro(bnnopt_test_needs)
  bnnopt_find_missing(missing ${ARGN})
  if(missing)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
    bnnopt_skip_test(${folder} ${missing})
    return()
  endif()
endmacro()

bnnopt_add_subfolders()
