bnnopt_test_needs(program datasets gp hls onednn onnx report samplers verilog)

find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

bnnopt_add_test(cli nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(test_cli PRIVATE BNNOPT_PROGRAM="$<TARGET_FILE:bnnopt>"
                                            GOOD_PLUGIN="$<TARGET_FILE:loader_good>"
                                            CRASHING_PLUGIN="$<TARGET_FILE:loader_crashing>")
add_dependencies(test_cli bnnopt loader_good loader_crashing)

add_test(NAME cli_simulation COMMAND test_cli [simulation])
set_tests_properties(cli_simulation PROPERTIES SKIP_REGULAR_EXPRESSION "simulation needs AMD's")
