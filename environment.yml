# What ./bootstrap installs where it cannot use apt.
name: bnnopt
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - ccache
  - catch2
  - cli11
  - eigen
  - fmt
  - icu
  - libabseil
  - libarchive
  - libboost-devel
  - libcurl
  - libexif
  - libhwy
  - libjpeg-turbo
  - libmatio
  - libonnx
  - libpng
  - libprotobuf
  - nlohmann_json
  - nlopt
  - onednn * omp_*
  - openssl
  - tomlplusplus
  - zlib
  # For simulating and mapping Verilog.
  - make
  - verilator
  - yosys
  # For fetching AMD's headers and Fashion-MNIST.
  - curl
  - python
  - pip
