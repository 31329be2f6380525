bnnopt_needs(datasets)

add_executable(bench_emulator main.cpp)
bnnopt_set_defaults(bench_emulator)
target_link_libraries(bench_emulator PRIVATE bnnopt::core fmt::fmt)
add_dependencies(bench_emulator bnnopt_plugins)
