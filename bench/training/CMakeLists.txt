bnnopt_needs(datasets onednn)

find_package(dnnl REQUIRED CONFIG)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(bench_training job.cpp)
bnnopt_set_defaults(bench_training)
target_link_libraries(bench_training PRIVATE bnnopt::onednn bnnopt::datasets fmt::fmt)

# Times oneDNN by itself, so it takes the plugin's private vocabulary.
add_executable(bench_convolutions convolutions.cpp)
bnnopt_set_defaults(bench_convolutions)
target_include_directories(bench_convolutions PRIVATE ${PROJECT_SOURCE_DIR}/plugins/onednn/src)
target_link_libraries(bench_convolutions PRIVATE bnnopt::onednn DNNL::dnnl OpenMP::OpenMP_CXX fmt::fmt)
