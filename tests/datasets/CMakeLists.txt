find_package(LibArchive REQUIRED)

bnnopt_add_test(datasets bnnopt::datasets LibArchive::LibArchive)
