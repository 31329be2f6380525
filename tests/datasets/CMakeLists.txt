bnnopt_test_needs(datasets)

find_package(LibArchive REQUIRED)
find_package(libjpeg-turbo REQUIRED CONFIG)
find_package(Matio REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

bnnopt_add_test(datasets bnnopt::datasets LibArchive::LibArchive libjpeg-turbo::turbojpeg
                Matio::Matio OpenSSL::Crypto Threads::Threads ZLIB::ZLIB)
# Only the published files have the published checksums, so a test publishes files of its own.
target_include_directories(test_datasets PRIVATE ${PROJECT_SOURCE_DIR}/plugins/datasets/src)
target_compile_definitions(test_datasets PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
