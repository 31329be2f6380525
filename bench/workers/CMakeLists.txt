bnnopt_needs(gp samplers)

add_executable(bench_workers cluster.cpp main.cpp problems.cpp quality.cpp)
bnnopt_set_defaults(bench_workers)
target_link_libraries(bench_workers PRIVATE bnnopt::gp bnnopt::samplers fmt::fmt)
