bnnopt_test_needs(onnx)

bnnopt_add_test(onnx bnnopt::onnx bnnopt_onnx_messages)
target_include_directories(test_onnx PRIVATE ${PROJECT_SOURCE_DIR}/plugins/onnx/src)

add_test(NAME onnx_testdata COMMAND test_onnx [testdata])
set_tests_properties(onnx_testdata PROPERTIES SKIP_REGULAR_EXPRESSION "libonnx-testdata is missing")
