types:
  Optimizer: {enum: [sgd, momentum]}
  Trial:
    rate: Float
    optimizer: {type: Optimizer, default: sgd}
