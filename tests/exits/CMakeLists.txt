bnnopt_test_needs(gp onednn samplers)
bnnopt_add_test(exits bnnopt::gp bnnopt::onednn bnnopt::samplers)
