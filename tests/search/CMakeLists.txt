bnnopt_test_needs(samplers)
bnnopt_add_test(search bnnopt::samplers)
target_compile_definitions(
  test_search PRIVATE FORMAT1_JOURNAL="${CMAKE_CURRENT_SOURCE_DIR}/format1.jsonl")
