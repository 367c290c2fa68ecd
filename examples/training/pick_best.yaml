name: Pick best
description: Gives the trial with the lowest loss, and its model.
imports: [trial.yaml]
inputs:
- {name: trials, type: 'List[Trial]'}
- {name: losses, type: 'List[Float]'}
- {name: models, type: 'List[Model]'}
outputs:
- {name: trial, type: Trial}
- {name: model, type: Model}
