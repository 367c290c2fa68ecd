name: Pick best
description: Keeps the model with the least loss, and tests it.
inputs:
- {name: models, type: 'List[Model]'}
- {name: losses, type: 'List[Float]', description: One for each model.}
- {name: fitted, type: Model, description: The transform that gave the test rows.}
- {name: test, type: Dataset, description: Rows that had no part in the models or their losses.}
outputs:
- {name: model, type: Model}
- {name: accuracy, type: Float, description: The share of the test rows that it gets right.}
- {name: confusion, type: ClassificationMetrics, description: What it takes each class of the test rows for.}
