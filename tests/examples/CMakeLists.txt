# The examples that need no data. .ci/package runs the consumer.
if(NOT BNNOPT_BUILD_EXAMPLES)
  return()
endif()

add_test(NAME example_passes COMMAND example_passes)
set_tests_properties(
  example_passes PROPERTIES PASS_REGULAR_EXPRESSION "as built: 20024000 weights.*pruned: ")

bnnopt_test_needs(onednn)
add_test(NAME example_mlp COMMAND example_mlp)
set_tests_properties(
  example_mlp PROPERTIES PASS_REGULAR_EXPRESSION "\\(2, 0\\): P\\(outer\\) = (0\\.9|1,)")
