# A user's project, for test_cmake.py, which puts the sources of `penstock init` beside it.
cmake_minimum_required(VERSION 3.22)
project(words CXX)
find_package(Penstock 0.1 REQUIRED)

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
