name: Fit
inputs:
- {name: rate, type: Float, description: It diverges above 1.}
outputs:
- {name: model, type: Model}
- {name: loss, type: Float}
