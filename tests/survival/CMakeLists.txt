bnnopt_test_needs(gp onednn)
bnnopt_add_test(survival bnnopt::gp bnnopt::onednn)
add_dependencies(test_survival bnnopt_plugins)
