bnnopt_needs(datasets onednn)

add_executable(bench_exits main.cpp)
bnnopt_set_defaults(bench_exits)
target_link_libraries(bench_exits PRIVATE bnnopt::core fmt::fmt)
add_dependencies(bench_exits bnnopt_plugins)
