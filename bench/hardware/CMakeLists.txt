find_package(Boost 1.74 REQUIRED CONFIG)

foreach(name estimator figure5 primitives simulated targets)
  add_executable(bench_${name} ${name}.cpp)
  bnnopt_set_defaults(bench_${name})
  target_link_libraries(bench_${name} PRIVATE bnnopt::core fmt::fmt)
  add_dependencies(bench_${name} bnnopt_plugins)
  # They spend their time in the library.
  target_compile_options(bench_${name} PRIVATE -O0)
endforeach()
# The costs of primitives are no part of the public interface.
target_include_directories(bench_primitives PRIVATE ${PROJECT_SOURCE_DIR}/libbnnopt/src)
target_link_libraries(bench_primitives PRIVATE Boost::headers)
