# One program per network. Each links the plugins that it needs and uses only the public headers.
function(bnnopt_add_example name)
  add_executable(example_${name} ${name}.cpp)
  bnnopt_set_defaults(example_${name})
  target_link_libraries(example_${name} PRIVATE bnnopt::core ${ARGN})
endfunction()

bnnopt_add_example(lenet5 bnnopt::datasets bnnopt::onednn bnnopt::gp bnnopt::hls)
bnnopt_add_example(resnet18 bnnopt::datasets bnnopt::onednn)
bnnopt_add_example(vgg11 bnnopt::datasets bnnopt::onednn)
bnnopt_add_example(vgg19 bnnopt::datasets bnnopt::onednn)
bnnopt_add_example(passes)
bnnopt_add_example(mlp bnnopt::onednn)

# A plugin to load at run time.
add_library(example_plugin MODULE plugin/reference.cpp)
bnnopt_set_defaults(example_plugin)
target_link_libraries(example_plugin PRIVATE bnnopt::core)
set_target_properties(example_plugin PROPERTIES PREFIX "")
