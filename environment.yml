# Everything that builds Penstock. tools/bazel creates this environment on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build. Clang compiles, with the standard library of GCC.
  - bazel=7.7.1
  - clang-22=22.1.0
  - gxx_linux-64=14.4.0
  - lld=22.1.0
  - llvm-openmp=22.1.0
  - llvm-tools=22.1.0
  - sysroot_linux-64=2.34
  - pkg-config=0.29.2
  - cmake=4.4.4
  - patchelf=0.17.2
  # Libraries
  - cli11=2.7.2
  - cmark-gfm=0.29.0.gfm.8
  - eigen=5.0.1
  - gmock=1.17.0
  - gtest=1.17.0
  - libabseil=20260107.1
  - libarchive=3.8.9
  - libarrow=24.0.0
  - libcrc32c=1.1.2
  - libcurl=8.23.0
  - libparquet=24.0.0
  - libpng=1.6.59
  - libprotobuf=6.33.5
  - libsqlite=3.54.1
  - nlohmann_json=3.12.0
  - openssl=3.6.5
  - re2=2025.11.05
  - xxhash=0.8.3
  - yaml-cpp=0.8.0
  - zlib=1.3.2
  # Lint, libFuzzer, and the interpreter of the peers
  - buildifier=8.5.1
  - clang-tools=22.1.0
  - compiler-rt22_linux-64=22.1.0
  - mypy=2.3.0
  - python=3.11.17
  - ruff=0.16.9
