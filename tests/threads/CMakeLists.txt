bnnopt_test_needs(onednn)

find_package(Threads REQUIRED)

bnnopt_add_test(threads bnnopt::onednn Threads::Threads)
