bnnopt_needs(program datasets gp hls onednn onnx report samplers verilog)

add_executable(bench_features main.cpp)
bnnopt_set_defaults(bench_features)
target_compile_definitions(bench_features PRIVATE BNNOPT_PROGRAM="$<TARGET_FILE:bnnopt>")
target_link_libraries(bench_features PRIVATE bnnopt::core fmt::fmt)
add_dependencies(bench_features bnnopt)
