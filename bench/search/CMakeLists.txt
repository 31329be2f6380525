bnnopt_needs(datasets gp onednn)

foreach(name IN ITEMS tables ranks)
  add_executable(bench_${name} ${name}.cpp)
  bnnopt_set_defaults(bench_${name})
  target_link_libraries(bench_${name} PRIVATE bnnopt::core fmt::fmt)
  add_dependencies(bench_${name} bnnopt_plugins)
endforeach()
