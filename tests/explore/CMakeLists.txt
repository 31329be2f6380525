bnnopt_test_needs(gp onednn)
bnnopt_add_test(explore bnnopt::gp bnnopt::onednn)
target_include_directories(test_explore PRIVATE ${PROJECT_SOURCE_DIR}/libbnnopt/src)
