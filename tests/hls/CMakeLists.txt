bnnopt_test_needs(hls)
bnnopt_add_test(hls bnnopt::hls)
set_tests_properties(hls PROPERTIES SKIP_RETURN_CODE 77)
