# Somebody else's project, which takes bnnopt in and checks that it has changed nothing of theirs.
# Give it REPOSITORY and REVISION for FetchContent, or FOLDER for add_subdirectory.

cmake_minimum_required(VERSION 3.22)
project(host LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_UNITY_BUILD ON)
enable_testing()
install(FILES CMakeLists.txt DESTINATION .)

function(describe_settings result)
  set(text "")
  foreach(name BUILD_TYPE CXX_EXTENSIONS CXX_FLAGS CXX_STANDARD CXX_VISIBILITY_PRESET MODULE_PATH
               EXPORT_COMPILE_COMMANDS INSTALL_LIBDIR INSTALL_PREFIX INSTALL_RPATH UNITY_BUILD
               LIBRARY_OUTPUT_DIRECTORY RUNTIME_OUTPUT_DIRECTORY)
    string(APPEND text "CMAKE_${name}=${CMAKE_${name}}\n")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(check_target_names folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(FILTER targets EXCLUDE REGEX ^bnnopt_)
  if(targets)
    message(SEND_ERROR "bnnopt has added the targets ${targets}")
  endif()
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    check_target_names(${subfolder})
  endforeach()
endfunction()

set(BNNOPT_PLUGINS_BY_DEFAULT OFF)
set(BNNOPT_PLUGIN_HLS ON)
set(BNNOPT_PLUGIN_ONEDNN ON)
describe_settings(before)
if(FOLDER)
  add_subdirectory(${FOLDER} bnnopt)
else()
  include(FetchContent)
  FetchContent_Declare(bnnopt GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${REVISION})
  FetchContent_MakeAvailable(bnnopt)
endif()
describe_settings(after)

if(NOT after STREQUAL before)
  message(SEND_ERROR "bnnopt has changed\n${before}into\n${after}")
endif()
check_target_names(${CMAKE_CURRENT_SOURCE_DIR})
foreach(target bnnopt::core bnnopt::hls bnnopt::onednn)
  get_target_property(options ${target} INTERFACE_COMPILE_OPTIONS)
  get_target_property(definitions ${target} INTERFACE_COMPILE_DEFINITIONS)
  if(options OR definitions)
    message(SEND_ERROR "${target} passes on ${options} and ${definitions}")
  endif()
endforeach()

set(CMAKE_UNITY_BUILD OFF)
# The example's shared library marks nothing for export.
unset(CMAKE_CXX_VISIBILITY_PRESET)
add_subdirectory(${bnnopt_SOURCE_DIR}/examples/consumer consumer)
