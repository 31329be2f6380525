cmake_minimum_required(VERSION 3.22)
project(
  bnnopt
  VERSION 0.1.0
  DESCRIPTION "Searches for small Bayesian networks and generates their FPGA accelerators"
  LANGUAGES C CXX)

option(BNNOPT_BUILD_PROGRAM "Build the bnnopt program" ${PROJECT_IS_TOP_LEVEL})
option(BNNOPT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BNNOPT_BUILD_EXAMPLES "Build the example programs" ${PROJECT_IS_TOP_LEVEL})
option(BNNOPT_BUILD_BENCHMARKS "Build the benchmark programs" ${PROJECT_IS_TOP_LEVEL})
option(BNNOPT_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(BNNOPT_PLUGINS_BY_DEFAULT "The first value of each BNNOPT_PLUGIN_<NAME>" ON)
option(BNNOPT_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(cmake/Layout.cmake)
include(cmake/Targets.cmake)
find_package(fmt REQUIRED)

add_subdirectory(libbnnopt)
add_subdirectory(plugins)
if(BNNOPT_INSTALL)
  include(cmake/Package.cmake)
endif()
if(BNNOPT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(BNNOPT_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(BNNOPT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
