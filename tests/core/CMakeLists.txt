bnnopt_add_test(core bnnopt::onednn)
target_compile_definitions(test_core PRIVATE SAMPLE_MODEL="${CMAKE_CURRENT_SOURCE_DIR}/version1.bnn")
