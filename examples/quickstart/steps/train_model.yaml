name: Train model
description: Trains a softmax classifier by gradient descent.
inputs:
- {name: fitted, type: Model, description: The transform that gave the two tables.}
- {name: train, type: Dataset}
- {name: validation, type: Dataset}
- {name: rate, type: Float, description: The learning rate.}
- {name: epochs, type: Integer, default: 200}
outputs:
- {name: model, type: Model}
- {name: logs, type: Artifact, description: The events of one TensorBoard run.}
- {name: loss, type: Float, description: The final loss on the validation rows.}
