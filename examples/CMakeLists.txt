# One program per network. Each links the plugins that it needs and uses only the public headers.
function(bnnopt_add_example name)
  bnnopt_needs(${ARGN})
  add_executable(example_${name} ${name}.cpp)
  bnnopt_set_defaults(example_${name})
  list(TRANSFORM ARGN PREPEND bnnopt:: OUTPUT_VARIABLE plugins)
  target_link_libraries(example_${name} PRIVATE bnnopt::core ${plugins})
endfunction()

bnnopt_add_example(lenet5 datasets onednn gp hls)
bnnopt_add_example(resnet18 datasets onednn)
bnnopt_add_example(vgg11 datasets onednn)
bnnopt_add_example(vgg19 datasets onednn)
bnnopt_add_example(passes)
bnnopt_add_example(mlp onednn)

# These two are projects of their own. Building them here too puts them under our warnings and lint.
add_subdirectory(plugin)
bnnopt_set_defaults(example_plugin)

bnnopt_needs(hls onednn)
add_subdirectory(consumer)
bnnopt_set_defaults(consumer)
bnnopt_set_defaults(hill_climber)
