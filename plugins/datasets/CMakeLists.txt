find_package(CURL REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(LibArchive REQUIRED)
find_package(libjpeg-turbo REQUIRED CONFIG)
find_package(Matio REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
# libexif installs no CMake package.
find_path(Exif_INCLUDE_DIR libexif/exif-data.h REQUIRED)
find_library(Exif_LIBRARY exif REQUIRED)

bnnopt_add_plugin(datasets)
target_include_directories(bnnopt_datasets SYSTEM PRIVATE ${Exif_INCLUDE_DIR})
target_link_libraries(
  bnnopt_datasets
  PRIVATE CURL::libcurl ${Exif_LIBRARY} ICU::uc LibArchive::LibArchive libjpeg-turbo::turbojpeg
          Matio::Matio OpenSSL::Crypto PNG::PNG Threads::Threads ZLIB::ZLIB)
