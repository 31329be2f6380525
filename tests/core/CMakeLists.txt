bnnopt_add_test(core)
target_compile_definitions(test_core PRIVATE SAMPLE_MODEL="${CMAKE_CURRENT_SOURCE_DIR}/version1.bnn")

# Only these cases train.
if(TARGET bnnopt::onednn)
  target_link_libraries(test_core PRIVATE bnnopt::onednn)
else()
  set_source_files_properties(flow.cpp PROPERTIES HEADER_FILE_ONLY ON)
  bnnopt_skip_test(core_flow onednn)
endif()
