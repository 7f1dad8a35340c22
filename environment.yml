# Everything but the GPU driver, without root. See docs/building.md.
name: pixelproof
channels: [conda-forge]
dependencies:
  - benchmark
  - binutils
  - cli11
  - cmake >=3.25
  - cuda-cudart-dev
  - cuda-nvcc
  - cuda-version 13.0.*
  - eigen 3.4.*
  - fmt
  - gcc 13.*
  - git
  - gmp
  - gtest
  - gxx 13.*
  - libboost-headers
  - libjpeg-turbo
  - libnpp-dev
  - libpng
  - libtiff
  - lz4-c
  - netpbm
  - ninja
  - nlohmann_json
  - pkg-config
  - python >=3.11
  - rapidcheck
  - zlib
  - zstd
