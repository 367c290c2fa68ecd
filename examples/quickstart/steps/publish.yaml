name: Publish
description: Makes a release of a model. Upload to your model registry here.
inputs:
- {name: model, type: Model}
outputs:
- {name: release, type: Model}
implementation:
  container:
    image: busybox:1.37.0
    command: [cp, {inputPath: model}, {outputPath: release}]
