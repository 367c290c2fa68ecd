# A user's project, for test_cmake.py. That puts the sources of `penstock init` beside this file, and
# some folders of Bazel's tests under tests/, with the paths that they have in the checkout.
cmake_minimum_required(VERSION 3.22)
project(penstock CXX)
find_package(Penstock 0.1 REQUIRED)

# It comes before the targets that it names, as a project may have it.
penstock_image(image PIPELINE pipeline REPOSITORY registry.example/team/words)
penstock_component(count_words SPEC count_words.yaml SOURCES count_words.cc)
penstock_component(announce SPEC announce.yaml ON_HOST)
penstock_pipeline(pipeline SOURCES pipeline.cc LIBRARIES count_words announce)

add_executable(pipeline_test pipeline_test.cc)
target_link_libraries(pipeline_test pipeline_library count_words_body penstock::testing)

add_executable(fit fit.cc)
target_link_libraries(fit penstock::analysis penstock::analysis_io)

add_executable(service service.cc)
target_link_libraries(service penstock::row penstock::tensorboard)

add_executable(missing_key missing_key.cc)
target_link_libraries(missing_key penstock::component)

add_executable(asserts asserts.cc)
target_link_libraries(asserts penstock::component)

penstock_python_component(add SOURCE steps.py ON_HOST INCLUDE_PREFIX tests/conformance/cmake_project)
penstock_pipeline(sum SOURCES sum.cc LIBRARIES add)

set(analysis tests/conformance/analysis)
penstock_analysis(own_function SOURCES ${analysis}/own_function.cc ROW_FUNCTIONS INCLUDE_PREFIX ${analysis})
penstock_analysis(with_no_options SOURCES ${analysis}/own_function.cc)
penstock_pipeline(apply_own_function SOURCES ${analysis}/apply_own_function.cc
  LIBRARIES own_function own_function_sharded)

# The component of test_image.py. Its shared library names a folder of this build to search.
set(probe tests/conformance/image)
add_library(greeting SHARED ${probe}/greeting.cc)
target_link_options(greeting PRIVATE "LINKER:-rpath,${CMAKE_BINARY_DIR}" "LINKER:--no-as-needed,-lm")
find_library(CURL curl REQUIRED)
find_library(CRYPTO crypto REQUIRED)
penstock_component(probe SPEC ${probe}/probe.yaml SOURCES ${probe}/probe.cc DATA ${probe}/note.txt
  LIBRARIES greeting "${CURL}" "${CRYPTO}")
target_compile_definitions(probe_body PRIVATE EDITION=1 PROBE_BODY_HEADER="probe.body.h")
target_compile_options(probe_body PRIVATE "-idirafter${MORE_HEADERS}")
penstock_image(on_nothing COMPONENTS probe REPOSITORY registry.example/probe)
foreach(base old recent)
  penstock_image(on_${base} COMPONENTS probe REPOSITORY registry.example/probe BASE ${base}.tar)
endforeach()

# This library stands for a GPU's driver.
add_library(cuda SHARED ${probe}/greeting.cc)
penstock_component(uses_gpu SPEC count_words.yaml SOURCES count_words.cc STEM count_words
  LIBRARIES "-Wl,--no-as-needed" cuda greeting "-Wl,--as-needed")
penstock_image(on_gpu COMPONENTS uses_gpu REPOSITORY registry.example/gpu)

# Each public library has, or links, all that any part of it calls.
file(CONFIGURE OUTPUT empty.cc CONTENT "int main() {}\n")
add_library(empty OBJECT "${CMAKE_BINARY_DIR}/empty.cc")
add_custom_target(whole_libraries)
foreach(name analysis analysis_io client client_view compiler component row runner sdk tensorboard
    tensorboard_board tensorboard_live testing)
  add_executable(whole_${name})
  target_link_libraries(whole_${name} empty
    "-Wl,--whole-archive" "$<TARGET_FILE:penstock::${name}>" "-Wl,--no-whole-archive" penstock::${name})
  add_dependencies(whole_libraries whole_${name})
endforeach()

# The test writes this file, which includes every header that the manual names.
add_library(manual_headers OBJECT manual_headers.cc)
target_link_libraries(manual_headers penstock::arrow penstock::shards penstock::tensorboard_component
  penstock::testing penstock::transform_data penstock::validate_data penstock::watson_train)
