# The files of docs/guide/features.md.
penstock_analysis(trips SOURCES trips.cc)
penstock_pipeline(prepare SOURCES prepare.cc LIBRARIES trips)

add_executable(fit fit.cc)
target_link_libraries(fit trips_function penstock::analysis_io)
add_executable(serve serve.cc)
target_link_libraries(serve penstock::row)
