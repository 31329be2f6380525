bnnopt_test_needs(datasets)

# A good module, one whose trainer crashes, and one for each way in which a module can be wrong.
foreach(kind good crashing other_abi no_descriptor)
  add_library(loader_${kind} MODULE ../modules/${kind}.cpp)
  bnnopt_set_defaults(loader_${kind})
  target_link_libraries(loader_${kind} PRIVATE bnnopt::core)
  set_target_properties(
    loader_${kind} PROPERTIES PREFIX "" OUTPUT_NAME ${kind}
                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/modules)
  list(APPEND modules loader_${kind})
endforeach()

bnnopt_add_test(loader)
target_compile_definitions(test_loader PRIVATE TEST_MODULES="${PROJECT_BINARY_DIR}/tests/modules")
add_dependencies(test_loader bnnopt_plugins ${modules})
