name: Trace
inputs:
- {name: rate, type: Float}
outputs:
- {name: logs, type: Artifact}
