# How every library, plugin and program of the project is built.

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

function(bnnopt_set_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(
    ${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                      $<$<BOOL:${BNNOPT_WARNINGS_AS_ERRORS}>:-Werror>)
  # A host project's defaults for these would break us: no header marks what a library exports, and
  # sources share names in their anonymous namespaces.
  set_property(TARGET ${target} PROPERTY CXX_VISIBILITY_PRESET)
  set_property(TARGET ${target} PROPERTY UNITY_BUILD)
endfunction()

# Sets `result` to every .cpp file below `folder`.
function(bnnopt_find_sources result folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Sets `result` to the names of the subfolders that have a CMakeLists.txt.
function(bnnopt_find_subfolders result)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  list(TRANSFORM names REPLACE "/.*" "")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

function(bnnopt_add_subfolders)
  bnnopt_find_subfolders(folders)
  foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Sets `result` to those of the components, such as `onednn` or `program`, that are switched off.
function(bnnopt_find_missing result)
  get_property(components GLOBAL PROPERTY BNNOPT_COMPONENTS)
  list(REMOVE_ITEM ARGN ${components})
  set(${result} "${ARGN}" PARENT_SCOPE)
endfunction()

# Leaves out the rest of the current folder or function unless all these components are built.
macro(bnnopt_needs)
  bnnopt_find_missing(missing ${ARGN})
  if(missing)
    return()
  endif()
endmacro()

# Builds the current folder's src/ as bnnopt::<name>, with the public headers in include/.
function(bnnopt_add_library name)
  bnnopt_find_sources(sources src)
  add_library(bnnopt_${name} SHARED ${sources})
  bnnopt_set_defaults(bnnopt_${name})
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  # Without the second, a host that is not optimised would replace the library's copies of inline
  # functions, such as those of std::string, with its own slow ones.
  target_link_options(bnnopt_${name} PRIVATE LINKER:--version-script=${exports}
                                             LINKER:-Bsymbolic-functions)
  set_property(TARGET bnnopt_${name} APPEND PROPERTY LINK_DEPENDS ${exports})
  # Any minor version may change the ABI.
  set_target_properties(
    bnnopt_${name} PROPERTIES VERSION ${PROJECT_VERSION}
                              SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_include_directories(
    bnnopt_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
  bnnopt_add_component(${name} bnnopt_${name} "${CMAKE_INSTALL_LIBDIR}")
  if(BNNOPT_INSTALL)
    target_include_directories(bnnopt_${name} PUBLIC $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()

# Builds the current folder as a library, for linking, and a module for the loader.
# include/bnnopt/plugins/<name>.hpp declares register_<name>(Registry&).
function(bnnopt_add_plugin name)
  bnnopt_add_library(${name})
  target_link_libraries(bnnopt_${name} PUBLIC bnnopt::core PRIVATE fmt::fmt)

  configure_file(${PROJECT_SOURCE_DIR}/cmake/plugin_module.cpp.in module.cpp @ONLY)
  add_library(bnnopt_${name}_module MODULE ${CMAKE_CURRENT_BINARY_DIR}/module.cpp)
  bnnopt_set_defaults(bnnopt_${name}_module)
  target_link_libraries(bnnopt_${name}_module PRIVATE bnnopt_${name})
  set_target_properties(
    bnnopt_${name}_module
    PROPERTIES PREFIX "" DEBUG_POSTFIX "" OUTPUT_NAME ${name}
               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${BNNOPT_PLUGIN_FOLDER})
  bnnopt_install(bnnopt_${name}_module ${CMAKE_INSTALL_LIBDIR}/${BNNOPT_PLUGIN_FOLDER})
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

# Builds all that the library finds at run time: the loadable modules and the helpers.
add_custom_target(bnnopt_plugins)
