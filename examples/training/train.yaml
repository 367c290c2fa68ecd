name: Train
description: Descends a narrow valley for 100 epochs.
imports: [trial.yaml]
inputs:
- {name: trial, type: Trial}
- {name: start, type: Model, optional: true, description: A model to go on from.}
- {name: kill_at, type: Integer, default: 0, description: 'The epoch in which the first attempt is killed, if any.'}
- {name: checkpoint, type: Checkpoint}
outputs:
- {name: model, type: Model}
- {name: loss, type: Float}
- {name: logs, type: Artifact}
