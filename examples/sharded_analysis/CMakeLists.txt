# Another example has a target named trips, so STEM gives this one's headers and classes that name.
penstock_analysis(taxi_trips STEM trips SOURCES trips.cc INCLUDE_PREFIX examples/sharded_analysis)
penstock_pipeline(sharded_analysis SOURCES sharded_analysis.cc LIBRARIES taxi_trips_sharded)
