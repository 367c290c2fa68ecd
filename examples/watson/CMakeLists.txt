penstock_component(watson_announce STEM announce SPEC announce.yaml ON_HOST INCLUDE_PREFIX examples/watson)
penstock_pipeline(watson SOURCES watson.cc LIBRARIES watson_announce penstock::watson_train)

add_executable(watson_test watson_test.cc)
target_link_libraries(watson_test watson_library penstock::testing)
add_test(NAME watson_test COMMAND watson_test)
