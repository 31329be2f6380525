bnnopt_test_needs(datasets hls onnx report verilog)

find_package(LibArchive REQUIRED)
find_package(libjpeg-turbo REQUIRED CONFIG)
find_package(Matio REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

# The program is no library, so the files that parse its settings are compiled again.
set(cli ${PROJECT_SOURCE_DIR}/libbnnopt/cli)
add_library(
  fuzz_settings STATIC ${cli}/config.cpp ${cli}/hardware_options.cpp ${cli}/option.cpp
                       ${cli}/search_options.cpp ${cli}/settings.cpp ${cli}/syntax.cpp)
bnnopt_set_defaults(fuzz_settings)
target_include_directories(fuzz_settings PUBLIC ${cli})
target_link_libraries(fuzz_settings PUBLIC bnnopt::core fmt::fmt PRIVATE tomlplusplus::tomlplusplus)
target_compile_options(fuzz_settings PUBLIC -O0)

bnnopt_find_sources(sources harnesses)
add_library(fuzz_harnesses STATIC harness.cpp idle_trainer.cpp mutators.cpp sealed.cpp use.cpp
                                  ${sources})
bnnopt_set_defaults(fuzz_harnesses)
target_compile_definitions(fuzz_harnesses PUBLIC SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(
  fuzz_harnesses
  PUBLIC .
  PRIVATE .. ${PROJECT_SOURCE_DIR}/libbnnopt/src ${PROJECT_SOURCE_DIR}/plugins/hls/src
          ${PROJECT_SOURCE_DIR}/plugins/onnx/src ${PROJECT_SOURCE_DIR}/plugins/verilog/src)
target_link_libraries(
  fuzz_harnesses
  PUBLIC bnnopt::core fmt::fmt
  PRIVATE bnnopt::datasets bnnopt::hls bnnopt::onnx bnnopt::report bnnopt::verilog
          bnnopt_onnx_messages fuzz_settings LibArchive::LibArchive libjpeg-turbo::turbojpeg
          Matio::Matio nlohmann_json::nlohmann_json ZLIB::ZLIB)

add_subdirectory(replay)

# Every build compiles the driver, but only that of .ci/fuzz has libFuzzer to link it with.
add_library(fuzz_driver OBJECT driver/main.cpp)
bnnopt_set_defaults(fuzz_driver)
target_link_libraries(fuzz_driver PUBLIC fuzz_harnesses)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  # The coverage that counts is the product's.
  target_compile_options(fuzz_harnesses PUBLIC -fno-sanitize=fuzzer-no-link)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_driver)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
