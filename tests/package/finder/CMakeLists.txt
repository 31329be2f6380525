# Calls find_package(bnnopt ${REQUEST}), and says which of the targets that gives.

cmake_minimum_required(VERSION 3.22)
project(finder LANGUAGES CXX)

separate_arguments(REQUEST)
find_package(bnnopt ${REQUEST})
foreach(name IN LISTS bnnopt_COMPONENTS)
  if(TARGET bnnopt::${name})
    message("target ${name}")
  endif()
endforeach()
