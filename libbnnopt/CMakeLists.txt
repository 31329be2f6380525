find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

bnnopt_add_library(core)
set_target_properties(bnnopt_core PROPERTIES OUTPUT_NAME bnnopt)
target_compile_definitions(
  bnnopt_core PRIVATE BNNOPT_VERSION="${PROJECT_VERSION}"
                      BNNOPT_PLUGIN_FOLDER="${BNNOPT_PLUGIN_FOLDER}")
target_link_libraries(
  bnnopt_core PRIVATE Boost::headers Eigen3::Eigen fmt::fmt hwy::hwy nlohmann_json::nlohmann_json
                      Threads::Threads tomlplusplus::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS})

bnnopt_add_subfolders()
