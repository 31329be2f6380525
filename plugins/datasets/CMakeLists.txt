find_package(LibArchive REQUIRED)
find_package(Matio REQUIRED)
find_package(ZLIB REQUIRED)

bnnopt_add_plugin(datasets)
target_link_libraries(bnnopt_datasets PRIVATE LibArchive::LibArchive Matio::Matio ZLIB::ZLIB)
