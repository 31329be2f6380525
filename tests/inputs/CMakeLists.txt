bnnopt_add_test(inputs bnnopt::gp bnnopt::onednn)
