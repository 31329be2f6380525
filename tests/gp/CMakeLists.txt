bnnopt_test_needs(gp)
bnnopt_add_test(gp bnnopt::gp)
target_include_directories(test_gp PRIVATE ${PROJECT_SOURCE_DIR}/plugins/gp/src)
