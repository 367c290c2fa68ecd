name: Train model
description: Fits a model to a table.
inputs:
- {name: data, type: Dataset, description: The rows to learn from.}
- {name: Learning rate, type: Float, default: 0.1}
- {name: seed, type: Integer, optional: true}
outputs:
- {name: model, type: Model}
- {name: accuracy, type: Float, description: From 0 to 1.}
