# Where files go. The library finds its plugins and helpers from its own file, so the library folder
# has one shape in the build tree and in a prefix.

# Relative to the library folder.
set(BNNOPT_PRIVATE_FOLDER bnnopt)
set(BNNOPT_PLUGIN_FOLDER ${BNNOPT_PRIVATE_FOLDER}/plugins)

get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(multi_config)
  set(output ${PROJECT_BINARY_DIR}/$<CONFIG>)
  list(TRANSFORM CMAKE_CONFIGURATION_TYPES REPLACE ".+" "${PROJECT_BINARY_DIR}/\\0/lib"
       OUTPUT_VARIABLE BNNOPT_LIBRARY_FOLDERS)
else()
  set(output ${PROJECT_BINARY_DIR})
  set(BNNOPT_LIBRARY_FOLDERS ${output}/lib)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${output}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${output}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

if(BNNOPT_INSTALL)
  include(GNUInstallDirs)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME bnnopt)
  # Builds all that is installed.
  add_custom_target(bnnopt_installables)
endif()

# The loader takes a missing plugin folder for a damaged installation, so even an empty one is made.
foreach(folder IN LISTS BNNOPT_LIBRARY_FOLDERS)
  file(MAKE_DIRECTORY ${folder}/${BNNOPT_PLUGIN_FOLDER})
endforeach()
if(BNNOPT_INSTALL)
  install(DIRECTORY DESTINATION ${CMAKE_INSTALL_LIBDIR}/${BNNOPT_PLUGIN_FOLDER})
endif()

# Installs `target` into `folder`, from where it finds our libraries wherever the prefix is moved.
# Further arguments go to install().
function(bnnopt_install target folder)
  if(NOT BNNOPT_INSTALL)
    return()
  endif()
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE absolute)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${absolute} OUTPUT_VARIABLE way)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${way})
  # For dependencies outside the system's folders, such as conda's.
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(PROJECT_IS_TOP_LEVEL)
    # Otherwise CMake pads the build's RPATH with empty entries, which mean the working folder.
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  endif()
  install(TARGETS ${target} ${ARGN} DESTINATION ${folder})
  add_dependencies(bnnopt_installables ${target})
endfunction()

# Offers `target` as bnnopt::<name>, to this build and as a component to find_package.
function(bnnopt_add_component name target folder)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(bnnopt::${name} ALIAS ${target})
  else()
    add_library(bnnopt::${name} ALIAS ${target})
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY BNNOPT_COMPONENTS ${name})
  bnnopt_install(${target} "${folder}" EXPORT bnnopt)
endfunction()

# Makes the executable `target` the file bnnopt/<name> of the library folder, for the library to run.
function(bnnopt_install_helper target name)
  set_target_properties(
    ${target}
    PROPERTIES OUTPUT_NAME ${name}
               RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${BNNOPT_PRIVATE_FOLDER})
  bnnopt_install(${target} ${CMAKE_INSTALL_LIBDIR}/${BNNOPT_PRIVATE_FOLDER})
  add_dependencies(bnnopt_plugins ${target})
endfunction()
