bnnopt_test_needs(gp onednn)
bnnopt_add_test(inputs bnnopt::gp bnnopt::onednn)
