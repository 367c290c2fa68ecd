# The conda packages. tools/package stages Penstock's files, and takes the version of each dependency from environment.yml.

context:
  version: ${{ env.get("PENSTOCK_VERSION") }}

recipe:
  name: penstock
  version: ${{ version }}

build:
  number: ${{ env.get("PENSTOCK_BUILD_NUMBER") }}

outputs:
  - package:
      name: penstock-core
    build:
      script:
        env:
          STAGED: ${{ env.get("PENSTOCK_STAGED") }}
        content: cp -a "$STAGED"/. "$PREFIX"
      # The programs already find their libraries from their own place.
      dynamic_linking:
        binary_relocation: false
      prefix_detection:
        ignore: true
    requirements:
      run:
        - __glibc >=${{ sysroot_linux_64 }}
        - libstdcxx >=${{ gxx_linux_64 }}
        # Penstock's static libraries were compiled against the headers of these, and fit no other release.
        - gmock ==${{ gmock }}
        - gtest ==${{ gtest }}
        - libabseil ==${{ libabseil }}
        - libarrow ==${{ libarrow }}
        - libparquet ==${{ libparquet }}
        - libprotobuf ==${{ libprotobuf }}
        - nlohmann_json ==${{ nlohmann_json }}
        - re2 ==${{ re2 }}
        - yaml-cpp ==${{ yaml_cpp }}
        - cmark-gfm ==${{ cmark_gfm }}
        # These keep their interface within a major version.
        - libarchive >=${{ libarchive }},<4
        - libcrc32c >=${{ libcrc32c }},<2
        - libcurl >=${{ libcurl }},<9
        - libpng >=${{ libpng }},<1.7
        - libsqlite >=${{ libsqlite }},<4
        - openssl >=${{ openssl }},<4
        - xxhash >=${{ xxhash }},<0.9
        - zlib >=${{ zlib }},<2
        # An image takes its C library, its certificates and its time zones from these.
        - ca-certificates
        - patchelf
        - sysroot_linux-64 ==${{ sysroot_linux_64 }}
        - tzdata
    about:
      summary: Penstock's programs, libraries, headers, CMake package and examples, with no compiler

  - package:
      name: penstock
    requirements:
      run:
        - ${{ pin_subpackage("penstock-core", exact=True) }}
        - cmake >=3.22
        - gxx ==${{ gxx_linux_64 }}
        - make
        - ninja
        - bazel ==${{ bazel }}
        - clang-22 ==${{ clang_22 }}
        - lld ==${{ lld }}
        - llvm-tools ==${{ llvm_tools }}
        - pkg-config
        # Bazel compiles Penstock's sources with these for a project that brings a library of its own.
        - cli11 ==${{ cli11 }}
        - eigen ==${{ eigen }}
    about:
      summary: A C++ SDK for Kubeflow Pipelines, with the compilers, CMake and Bazel that build its projects
