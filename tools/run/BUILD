load("//third_party:cc.bzl", "penstock_cc_library")

penstock_cc_library(
    name = "run_command",
    hdrs = ["run_command.h"],
    visibility = ["//:above_runtime"],
)
