find_package(LibArchive REQUIRED)
find_package(Matio REQUIRED)

bnnopt_add_test(datasets bnnopt::datasets LibArchive::LibArchive Matio::Matio)
