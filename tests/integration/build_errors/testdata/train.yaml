name: Train
inputs:
- {name: data, type: Dataset}
- {name: epochs, type: Integer}
- {name: shuffle, type: Boolean, default: true}
- {name: rate, type: Float, default: 0.1}
outputs:
- {name: model, type: Model}
implementation:
  container: {image: busybox, command: [train]}
