name: Train
description: Learns the price of a kilometre.
inputs:
- {name: trips, type: Dataset}
- {name: rate, type: Float, default: 0.01}
outputs:
- {name: model, type: Model}
- {name: loss, type: Float}
