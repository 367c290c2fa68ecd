# The job itself, in plain C++ that knows nothing of pipelines.
add_library(ml STATIC ml/parquet.cc ml/softmax.cc ml/split.cc ml/storage.cc ml/table.cc)
target_link_libraries(ml PUBLIC penstock::analysis_io PRIVATE penstock::arrow)

set(folder INCLUDE_PREFIX examples/quickstart/steps)
penstock_component(make_sample SPEC steps/make_sample.yaml SOURCES steps/make_sample.cc ${folder})
penstock_component(split_csv SPEC steps/split_csv.yaml SOURCES steps/split_csv.cc LIBRARIES ml ${folder})
penstock_analysis(features SOURCES steps/features.cc ${folder})
penstock_component(train_model SPEC steps/train_model.yaml SOURCES steps/train_model.cc
  LIBRARIES ml penstock::tensorboard_live ${folder})
penstock_component(pick_best SPEC steps/pick_best.yaml SOURCES steps/pick_best.cc LIBRARIES ml ${folder})
penstock_component(notify SPEC steps/notify.yaml SOURCES steps/notify.cc ${folder})
# These two are containers whose commands any POSIX system has, so a local run needs no image.
penstock_component(publish SPEC steps/publish.yaml ON_HOST ${folder})
penstock_component(reject SPEC steps/reject.yaml ON_HOST ${folder})

penstock_pipeline(quickstart SOURCES quickstart.cc
  LIBRARIES features make_sample notify pick_best publish reject split_csv train_model penstock::tensorboard_board)

# For a cluster. Name a repository that you can push to.
penstock_image(quickstart_image PIPELINE quickstart REPOSITORY registry.example/penstock/quickstart)
