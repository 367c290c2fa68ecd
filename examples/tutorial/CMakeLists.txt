# The project of `penstock init`, as the tutorial and the guide to testing leave it.
penstock_component(count_words SPEC count_words.yaml SOURCES count_words.cc)
penstock_component(split_sentences SPEC split_sentences.yaml SOURCES split_sentences.cc)
penstock_component(announce SPEC announce.yaml ON_HOST)
penstock_pipeline(pipeline SOURCES pipeline.cc LIBRARIES announce count_words split_sentences)

add_executable(pipeline_test pipeline_test.cc)
target_link_libraries(pipeline_test pipeline_library count_words_body split_sentences_body penstock::testing)
add_test(NAME pipeline_test COMMAND pipeline_test)
