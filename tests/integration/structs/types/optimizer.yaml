namespace: ml
types:
  Optimizer: {enum: [sgd, adam, 1-cycle]}
