# Builds the examples against an installed Penstock. From a folder in which you may write:
#
#   cmake -S THIS_FOLDER -B build -G Ninja -DCMAKE_BUILD_TYPE=Release
#   cmake --build build --target quickstart
#   build/bin/quickstart
#
# The examples that include generated headers by folder, as Bazel has it, have an INCLUDE_PREFIX.

cmake_minimum_required(VERSION 3.22)
project(penstock_examples CXX)
# An installed copy of this folder is share/doc/penstock/examples.
find_package(Penstock REQUIRED HINTS "${CMAKE_CURRENT_SOURCE_DIR}/../../../..")
enable_testing()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
# The headers that are not generated are included from "examples/" or "penstock/examples/".
file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/include/penstock")
foreach(link examples penstock/examples)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_BINARY_DIR}/include/${link}" SYMBOLIC)
endforeach()
include_directories("${CMAKE_BINARY_DIR}/include")

foreach(example manual/features manual/tensorboard quickstart sharded_analysis training tutorial watson)
  add_subdirectory(${example})
endforeach()
