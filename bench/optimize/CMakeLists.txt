bnnopt_needs(gp)

find_package(nlohmann_json REQUIRED)

add_executable(bench_optimize main.cpp)
bnnopt_set_defaults(bench_optimize)
target_link_libraries(bench_optimize PRIVATE bnnopt::gp nlohmann_json::nlohmann_json)
