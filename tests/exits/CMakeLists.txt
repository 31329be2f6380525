bnnopt_add_test(exits bnnopt::gp bnnopt::onednn bnnopt::samplers)
