# How every library, plugin and program of the project is built.

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

# The loader looks here, relative to the core library.
set(BNNOPT_PLUGIN_FOLDER bnnopt/plugins)

function(bnnopt_set_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(
    ${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                      $<$<BOOL:${BNNOPT_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Sets `result` to every .cpp file below `folder`.
function(bnnopt_find_sources result folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Adds each subfolder that has a CMakeLists.txt.
function(bnnopt_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Builds the current folder's src/ as bnnopt::<name>, for linking, and a module for the loader.
# include/bnnopt/plugins/<name>.hpp declares register_<name>(Registry&).
function(bnnopt_add_plugin name)
  bnnopt_find_sources(sources src)
  add_library(bnnopt_${name} SHARED ${sources})
  add_library(bnnopt::${name} ALIAS bnnopt_${name})
  bnnopt_set_defaults(bnnopt_${name})
  target_include_directories(
    bnnopt_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
  target_link_libraries(bnnopt_${name} PUBLIC bnnopt::core PRIVATE fmt::fmt)

  configure_file(${PROJECT_SOURCE_DIR}/cmake/plugin_module.cpp.in module.cpp @ONLY)
  add_library(bnnopt_${name}_module MODULE ${CMAKE_CURRENT_BINARY_DIR}/module.cpp)
  bnnopt_set_defaults(bnnopt_${name}_module)
  target_link_libraries(bnnopt_${name}_module PRIVATE bnnopt_${name})
  set_target_properties(
    bnnopt_${name}_module
    PROPERTIES PREFIX "" OUTPUT_NAME ${name}
               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${BNNOPT_PLUGIN_FOLDER})
  add_dependencies(bnnopt_plugins bnnopt_${name}_module)
endfunction()

# Every project of an emitter gets the files below project/ as they are, so `target` carries their
# text, in embedded_files.inc.
function(bnnopt_embed_project target)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/project project/*)
  set(entries "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS project/${name})
    file(READ project/${name} text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT embedded_files.inc CONTENT "@entries@" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# Builds every loadable module.
add_custom_target(bnnopt_plugins)
