# A project of its own, which is built as ../consumer is.

cmake_minimum_required(VERSION 3.22)
project(example_plugin LANGUAGES CXX)

if(NOT TARGET bnnopt::core)
  find_package(bnnopt 0.1 REQUIRED)
endif()

add_library(example_plugin MODULE plugin.cpp)
target_link_libraries(example_plugin PRIVATE bnnopt::core)
set_target_properties(example_plugin PROPERTIES PREFIX "")
