bnnopt_add_test(fuzz fuzz_harnesses)
