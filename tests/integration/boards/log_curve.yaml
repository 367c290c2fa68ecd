name: Log curve
description: Logs the curve "y", whose value is always `level`.
types:
  Shape: {enum: [flat, steep]}
  Curve: {level: Float, shape: {type: Shape, default: flat}}
inputs:
- {name: level, type: Float}
- {name: first, type: Integer, default: 0, description: The first step.}
- {name: steps, type: Integer, default: 3}
- {name: pause, type: Float, default: 0, description: The seconds between two steps.}
- {name: watch, type: String, default: '', description: A folder that must get a file before the task ends.}
- {name: fails, type: Boolean, default: false}
- {name: curve, type: Curve, optional: true, description: It is not read.}
outputs:
- {name: logs, type: Artifact}
- {name: next, type: Integer, description: The step after the last.}
