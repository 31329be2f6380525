bnnopt_needs(onednn)

add_executable(bench_predict main.cpp)
bnnopt_set_defaults(bench_predict)
target_link_libraries(bench_predict PRIVATE bnnopt::onednn)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(without_avx512 MODULE without_avx512.cpp)
  bnnopt_set_defaults(without_avx512)
endif()
