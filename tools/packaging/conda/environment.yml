# What tools/package needs besides the toolchain.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build=0.63.0
