penstock_component(train SPEC train.yaml SOURCES train.cc
  LIBRARIES penstock::tensorboard_live INCLUDE_PREFIX examples/training)
# The quickstart has a target named pick_best, so STEM gives this one's headers that name.
penstock_component(training_pick_best STEM pick_best SPEC pick_best.yaml SOURCES pick_best.cc
  INCLUDE_PREFIX examples/training)
penstock_pipeline(training SOURCES training.cc
  LIBRARIES training_pick_best train penstock::tensorboard_board)

# For a cluster. Name a repository that you can push to.
penstock_image(training_image PIPELINE training REPOSITORY registry.example/penstock/training)
