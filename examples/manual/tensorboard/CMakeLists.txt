# The files of docs/guide/tensorboard.md.
penstock_component(trace SPEC trace.yaml SOURCES trace.cc LIBRARIES penstock::tensorboard_live)
penstock_pipeline(curves SOURCES curves.cc LIBRARIES trace penstock::tensorboard_board)
