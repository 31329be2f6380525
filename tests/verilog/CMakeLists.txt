bnnopt_test_needs(verilog)
bnnopt_add_test(verilog bnnopt::verilog)
set_tests_properties(verilog PROPERTIES SKIP_RETURN_CODE 77)
