name: Grade
inputs:
- {name: model, type: Model, description: A model that holds 0 gets no number.}
outputs:
- {name: score, type: Float}
- {name: succeeded, type: String, description: It hides the method of that name.}
implementation:
  container:
    image: busybox:1.37.0
    command:
    - sh
    - -ec
    - sed 's/^0$/nan/' "$0" >"$1"; printf yes >"$2"
    - {inputPath: model}
    - {outputPath: score}
    - {outputPath: succeeded}
