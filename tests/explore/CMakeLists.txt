bnnopt_add_test(explore bnnopt::gp bnnopt::onednn)
