bnnopt_add_test(hardware)
