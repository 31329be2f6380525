add_executable(bench_predict main.cpp)
bnnopt_set_defaults(bench_predict)
target_link_libraries(bench_predict PRIVATE bnnopt::onednn)
