name: Probe
inputs:
- {name: mode, type: String}
outputs:
- {name: answer, type: String}
- {name: model, type: Model}
