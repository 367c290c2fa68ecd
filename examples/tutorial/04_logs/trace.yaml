name: Trace
description: Trains as Train does, and logs each step.
inputs:
- {name: trips, type: Dataset}
- {name: rate, type: Float}
outputs:
- {name: logs, type: Artifact}
