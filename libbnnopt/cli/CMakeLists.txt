if(NOT BNNOPT_BUILD_PROGRAM)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)

bnnopt_find_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(bnnopt ${sources})
bnnopt_set_defaults(bnnopt)
target_include_directories(bnnopt PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(
  bnnopt PRIVATE bnnopt::core CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
                 tomlplusplus::tomlplusplus)
# The program spends its time in the library, so it is compiled for a quick build.
target_compile_options(bnnopt PRIVATE -O0)
add_dependencies(bnnopt bnnopt_plugins)
bnnopt_add_component(program bnnopt "${CMAKE_INSTALL_BINDIR}")
# The build tree keeps lib/ where a prefix may have lib64/.
set_property(TARGET bnnopt APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib)
