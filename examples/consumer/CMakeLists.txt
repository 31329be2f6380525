# A project of its own. Copy this folder anywhere, and:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/consumer out

cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

# A parent project may have added bnnopt already, with FetchContent or add_subdirectory.
if(NOT TARGET bnnopt::core)
  find_package(bnnopt 0.1 REQUIRED COMPONENTS hls onednn)
endif()

# A shared library can be linked, as below, and also given to `bnnopt --plugin`.
add_library(hill_climber SHARED hill_climber.cpp)
target_link_libraries(hill_climber PUBLIC bnnopt::core)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE hill_climber bnnopt::hls bnnopt::onednn)
